//go:build ci

package packaging_test

import (
	"bufio"
	"io"
	"net/url"
	"os"
	"regexp"
	"strings"
)

// browseWithDatasette serves site.db as an immutable database, and loads two of its pages in a browser.
func browseWithDatasette(u sandbox) {
	server := u.newCommand(`exec datasette -i site.db --port 0 --load-extension "$(env/bin/python -c 'import probrel; print(probrel.loadable_path())')" 2>&1`)
	log, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		u.Fatal(err)
	}
	u.Cleanup(func() { _ = server.Wait() }) // The end of the test kills it.
	address, output := "", ""
	for lines := bufio.NewScanner(log); address == "" && lines.Scan(); {
		output += lines.Text() + "\n"
		address = regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(output)
	}
	if address == "" {
		u.Fatalf("datasette did not start:\n%s", output)
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()

	browser := "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking " +
		"--disable-component-update --disable-sync --user-data-dir=profile --dump-dom"
	if os.Geteuid() == 0 {
		browser += " --no-sandbox"
	}
	predict := url.QueryEscape("SELECT upper(class) FROM probrel_predict('knead the dough, and bake it in the oven') ORDER BY prob DESC LIMIT 1")
	for page, expected := range map[string]string{"/site/classification": "millbrook.example/apprentice", "/site?sql=" + predict: ">RECIPE<"} {
		if actual := u.runScript(browser + " '" + address + page + "'"); !strings.Contains(actual, expected) {
			u.Errorf("%s does not show %s:\n%s", page, expected, actual)
		}
	}
}
