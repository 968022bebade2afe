//go:build ci

// Package packaging_test installs each package that the scripts build, outside the checkout, and classifies the example
// site with it.
package packaging_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const query = `"SELECT url || ',' || class FROM classification WHERE NOT labelled ORDER BY url"`

// sandbox is a working directory with the example site. The packages are in $DIST.
type sandbox struct {
	*testing.T
	dir string
	env []string
}

func (u sandbox) newCommand(script string) *exec.Cmd {
	cmd := exec.CommandContext(u.Context(), "bash", "-euc", script)
	cmd.Dir = u.dir
	cmd.Env = append(cmd.Environ(), u.env...)
	return cmd
}

func (u sandbox) runScript(script string) string {
	u.Helper()
	var stderr strings.Builder
	cmd := u.newCommand(script)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		u.Fatalf("%s: %v\n%s%s", script, err, out, &stderr)
	}
	return string(out)
}

func (u sandbox) expectOutput(script, expected string) {
	u.Helper()
	if actual := u.runScript(script); actual != expected {
		u.Errorf("%s printed\n%s\nexpected\n%s", script, actual, expected)
	}
}

func (u sandbox) runSubtest(name string, test func(u sandbox)) {
	u.Run(name, func(t *testing.T) {
		u := sandbox{t, t.TempDir(), u.env}
		u.runScript(`cp "$CHECKOUT"/examples/site/*.csv "$CHECKOUT"/examples/hosts/classify.* .`)
		test(u)
	})
}

func TestEachPackageClassifiesExampleSite(t *testing.T) {
	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	dist := t.TempDir()
	u := sandbox{t, dist, []string{
		"CHECKOUT=" + checkout, "DIST=" + dist, "TARGETS=" + runtime.GOOS + "/" + runtime.GOARCH,
		"GOFLAGS=" + os.Getenv("GOFLAGS"), // With -trimpath, every package would be compiled again.
		"PATH=" + filepath.Dir(os.Getenv("PROBREL_PYTHON")) + ":" + os.Getenv("PATH"),
	}}
	u.runScript(`"$CHECKOUT/packaging/archives" v1.2.3 . && "$CHECKOUT/packaging/bindings" 1.2.3 .`)
	u.expectOutput(`shasum -c SHA256SUMS | grep -c OK`, "4\n")
	u.runScript(`tar -xzf probrel-1.2.3-*.tar.gz --strip-components=1 && grep -q modernc.org/sqlite NOTICE && test -s completions/probrel.zsh`)
	u.expectOutput(`./probrel --version`, "probrel version v1.2.3\n")
	expectedClasses := u.runScript(`./probrel classify site.db "$CHECKOUT"/examples/site/*.csv >&2; sqlite3 site.db ` + query)
	if !strings.Contains(expectedClasses, "/apprentice,news\n") {
		t.Fatalf("the CLI returned\n%s", expectedClasses)
	}

	u.runSubtest("extension", func(u sandbox) {
		u.runScript(`tar -xzf "$DIST"/libprobrel-*.tar.gz --strip-components=1 && mv libprobrel.so renamed.so`)
		u.runScript(`sqlite3 site.db '.load ./renamed' "SELECT probrel_classify('pages.csv', 'labels.csv')"`)
		u.expectOutput(`sqlite3 site.db '.load ./renamed' 'SELECT probrel_version()' `+query, "v1.2.3\n"+expectedClasses)
	})
	u.runSubtest("wheel", func(u sandbox) {
		u.runScript(`python -m venv --system-site-packages --without-pip env && env/bin/python -m pip install --no-index "$DIST"/*.whl`)
		u.expectOutput(`env/bin/python classify.py pages.csv labels.csv`, expectedClasses)
		browseWithDatasette(u)
	})
	u.runSubtest("npm", func(u sandbox) {
		u.runScript(`npm install --offline --prefix . "$DIST"/probrel-1.2.3.tgz`)
		u.expectOutput(`node classify.js pages.csv labels.csv`, expectedClasses) // better-sqlite3 is on NODE_PATH.
	})
	u.runSubtest("go", func(u sandbox) { installFromGit(u, expectedClasses) })
}

// installFromGit installs the module with git redirected to a local copy of the last commit.
func installFromGit(u sandbox, expectedClasses string) {
	u.runScript(`git init -q --bare -b main remote && git -C remote fetch -q --update-shallow "$CHECKOUT" HEAD:main`)
	u.env = append([]string{
		"GOPRIVATE=github.com/probrel", "GOBIN=" + u.dir, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + u.dir + "/remote.insteadOf", "GIT_CONFIG_VALUE_0=https://github.com/probrel/probrel",
	}, u.env...)
	u.runScript(`go install github.com/probrel/probrel/cmd/probrel@main && ./probrel classify cli.db pages.csv labels.csv`)
	u.expectOutput(`sqlite3 cli.db `+query, expectedClasses)
	u.runScript(`go mod init example.com/app`)
	for _, driver := range []string{"modernc", "mattn"} {
		u.runScript(`rm -f site.db; sed s/modernc/` + driver + `/ "$CHECKOUT"/examples/hosts/go/main.go >main.go`)
		u.runScript(`go get github.com/probrel/probrel/driver/` + driver + `@main`)
		u.expectOutput(`go run . pages.csv labels.csv`, expectedClasses)
	}
}
