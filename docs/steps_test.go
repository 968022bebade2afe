package docs_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// step is one command of a page, and its expected output.
type step struct {
	line            int
	command, output string
}

type outcome struct{ output, status string }

var (
	fence   = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")
	hereDoc = regexp.MustCompile(`<<-?\s*['"]?(\w+)`)
)

func parseSteps(page string) []step {
	var steps []step
	for _, span := range fence.FindAllStringSubmatchIndex(page, -1) {
		info, body, line := page[span[2]:span[3]], page[span[4]:span[5]], 1+strings.Count(page[:span[4]], "\n")
		if _, file, ok := strings.Cut(info, " file="); ok {
			steps = append(steps, step{line: line, command: "cat > " + file + " <<'END OF BLOCK'\n" + body + "END OF BLOCK"})
		} else if info == "console" || info == "console ci" && runsCIExamples {
			steps = append(steps, parseConsoleBlock(body, line)...)
		}
	}
	return steps
}

func parseConsoleBlock(block string, firstLine int) []step {
	var steps []step
	isContinued := false
	for i, line := range strings.Split(strings.TrimSuffix(block, "\n"), "\n") {
		command, isCommand := strings.CutPrefix(line, "$ ")
		switch last := len(steps) - 1; {
		case isContinued:
			steps[last].command += "\n" + strings.TrimPrefix(line, "> ")
		case isCommand:
			steps = append(steps, step{line: firstLine + i, command: command})
		case last >= 0:
			steps[last].output += line + "\n"
			continue
		default:
			return []step{{line: firstLine, command: "echo 'a console block starts with $'", output: block}}
		}
		isContinued = isIncomplete(steps[len(steps)-1].command)
	}
	return steps
}

func isIncomplete(command string) bool {
	if end := hereDoc.FindStringSubmatch(command); end != nil {
		return !strings.HasSuffix(command, "\n"+end[1])
	}
	return strings.HasSuffix(command, `\`) || exec.Command("sh", "-n", "-c", command).Run() != nil
}

// runSteps runs the steps in one shell, which prints a separator and the exit status after each.
func runSteps(t *testing.T, steps []step) []outcome {
	t.Helper()
	if len(steps) == 0 {
		return nil
	}
	var script strings.Builder
	for _, s := range steps {
		fmt.Fprintf(&script, "%s\nprintf '\\036%%s\\036' $?\n", strings.ReplaceAll(s.command, "go run ./cmd/probrel", "probrel"))
	}
	path := []string{binaryDirectory, os.Getenv("PATH")}
	if python := os.Getenv("PROBREL_PYTHON"); python != "" {
		path = slices.Insert(path, 1, filepath.Dir(python))
	}
	shell := exec.CommandContext(t.Context(), "sh", "-c", script.String())
	shell.Dir = createScratchDirectory(t, strings.Contains(script.String(), "libprobrel"))
	shell.Env = append(shell.Environ(), "PATH="+strings.Join(path, string(os.PathListSeparator)))
	out, err := shell.CombinedOutput()
	parts := strings.Split(string(out), "\036")
	if len(parts) != 2*len(steps)+1 {
		t.Fatalf("the shell stopped at line %d: %v\n%s", steps[min(len(parts)/2, len(steps)-1)].line, err, parts[len(parts)-1])
	}
	outcomes := make([]outcome, len(steps))
	for i := range outcomes {
		outcomes[i] = outcome{parts[2*i], parts[2*i+1]}
	}
	return outcomes
}

func createScratchDirectory(t *testing.T, withExtension bool) string {
	t.Helper()
	dir := t.TempDir()
	err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../examples"))
	if err == nil && withExtension && buildExtension != nil {
		err = os.Symlink(buildExtension(t), filepath.Join(dir, "libprobrel.so"))
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func (s step) matchesOutcome(actual outcome) bool {
	expected := regexp.QuoteMeta(normalizeSpace(s.output))
	expected = regexp.MustCompile(`(?m)^\\\.\\\.\\\.\n`).ReplaceAllString(expected, ".*") // A line of ... may match zero lines.
	expected = strings.ReplaceAll(expected, `\.\.\.`, ".*")
	hasExpectedOutput := strings.Trim(s.output, ". \n") != ""
	return (actual.status == "0" || hasExpectedOutput) && regexp.MustCompile("(?s)^"+expected+"$").MatchString(normalizeSpace(actual.output))
}

func normalizeSpace(text string) string {
	var lines strings.Builder
	for line := range strings.Lines(strings.TrimSpace(text)) {
		lines.WriteString(strings.Join(strings.Fields(line), " ") + "\n")
	}
	return lines.String()
}
