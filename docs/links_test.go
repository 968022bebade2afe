package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fenced              = regexp.MustCompile("(?ms)^```.*?^```")
	inline              = regexp.MustCompile("`[^`\n]*`")
	link                = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading             = regexp.MustCompile(`(?m)^#+ (.*)`)
	nonAnchorCharacters = regexp.MustCompile(`[^\w -]`)
)

func TestLinkTargetsExist(t *testing.T) {
	paths, _ := filepath.Glob("*.md")
	for _, path := range append(paths, "../README.md", "../bench/README.md") {
		for _, match := range link.FindAllStringSubmatch(inline.ReplaceAllString(readProse(t, path), ""), -1) {
			target, anchor := path, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if anchor != "" && !slices.Contains(listAnchors(readProse(t, target)), anchor) {
				t.Errorf("%s: %s has no heading for #%s", path, target, anchor)
			}
		}
	}
}

func TestReadmeLinksEveryPage(t *testing.T) {
	paths, _ := filepath.Glob("*.md")
	for _, path := range paths {
		if !strings.Contains(readProse(t, "../README.md"), "(docs/"+path+")") {
			t.Errorf("README.md does not link to %s", path)
		}
	}
}

func readProse(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return fenced.ReplaceAllString(string(text), "")
}

// listAnchors converts headings to anchors as GitHub does.
func listAnchors(text string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ReplaceAll(nonAnchorCharacters.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}
