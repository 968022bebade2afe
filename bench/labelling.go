package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/probrel/probrel/bench/harness"
)

// labelServer is a running `probrel label`.
type labelServer struct {
	url     string
	process *exec.Cmd
}

func startLabelServer(b *harness.Bench, args ...string) (*labelServer, error) {
	cli, err := b.BuildCLI()
	if err != nil {
		return nil, err
	}
	server := &labelServer{process: exec.Command(cli, append([]string{"label"}, args...)...)}
	stdout, err := server.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := server.process.Start(); err != nil {
		return nil, err
	}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		server.kill()
		return nil, fmt.Errorf("probrel label printed no URL: %w", err)
	}
	server.url = strings.TrimSpace(line)
	return server, nil
}

func (s *labelServer) kill() {
	_ = s.process.Process.Kill() // It may have exited.
	_ = s.process.Wait()
}

// shownItem is the state of the labelling page after an action.
type shownItem struct {
	ID string
	// Milliseconds is the time from the action until the browser painted the item.
	Milliseconds float64
	// WasFitting is whether the server was refitting the model at the time of the action.
	WasFitting bool
	Error      string
}

// chooseClassScript gives the shown item a class, or skips it if that is empty, and resolves to a shownItem.
const chooseClassScript = `(async (className) => {
	const waitUntilIdle = () => new Promise((resolve) => {
		const check = () => document.body.ariaBusy == 'false' && resolve();
		new MutationObserver(check).observe(document.body, {attributes: true});
		check();
	});
	await waitUntilIdle();
	const finder = document.getElementById('finder');
	finder.value = className;
	finder.dispatchEvent(new Event('input'));
	const button = [...document.querySelectorAll('#classes button')].find((choice) => choice.title == className) ?? document.getElementById('skip');
	const {progress} = await (await fetch('api/progress', {method: 'POST', body: '{}'})).json();
	const start = performance.now();
	button.click();
	await waitUntilIdle();
	await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
	return {ID: document.getElementById('item-id').textContent, Milliseconds: performance.now() - start, WasFitting: progress.isFitting,
		Error: document.getElementById('message').textContent};
})(%s)`

// chooseClass runs chooseClassScript in the labelling page of ctx.
func chooseClass(ctx context.Context, class string) (shownItem, error) {
	literal, _ := json.Marshal(class) // A string always encodes.
	shown, err := chromedp.Run(ctx, chromedp.Evaluate[shownItem](fmt.Sprintf(chooseClassScript, literal), chromedp.EvalAwaitPromise))
	if err == nil && shown.Error != "" {
		err = errors.New(shown.Error)
	}
	return shown, err
}

func benchmarkLabelling(b *harness.Bench, args []string) error {
	sets, err := selectNames([]string{"webkb", "wcxb"}, args)
	if err != nil {
		return err
	}
	table := harness.NewTable("set", "when", "labels", "median", "95th percentile", "slowest")
	defer table.Print()
	for _, set := range sets {
		all, duringRefit, err := measureLabelLatencies(b, set)
		if err != nil {
			return err
		}
		addRow := func(when string, latencies []time.Duration) {
			if slices.Sort(latencies); len(latencies) > 0 {
				table.AddRow(set, when, len(latencies), latencies[len(latencies)/2], latencies[len(latencies)*95/100], latencies[len(latencies)-1])
			}
		}
		addRow("always", all)
		addRow("during a refit", duringRefit)
	}
	return nil
}

// measureLabelLatencies gives 200 pages their true labels, in a browser. It times each from the click until the next page is painted.
func measureLabelLatencies(b *harness.Bench, set string) (latencies, duringRefit []time.Duration, err error) {
	const labelCount, pause = 200, 250 * time.Millisecond
	pages, err := harness.FindDataPath(set, "pages.csv.gz")
	if err != nil {
		return nil, nil, err
	}
	truth, err := readLabelling(set, "train.csv", "test.csv")
	if err != nil {
		return nil, nil, err
	}
	db := b.NewTempPath(set + ".db")
	if _, err := b.RunCLI("import", db, pages); err != nil {
		return nil, nil, err
	}
	server, err := startLabelServer(b, db)
	if err != nil {
		return nil, nil, err
	}
	defer server.kill()
	ctx, closeBrowser := openBrowser(context.Background())
	defer closeBrowser()
	if err := chromedp.Do(ctx, chromedp.EmulateViewport(1280, 800), chromedp.Navigate(server.url)); err != nil {
		return nil, nil, err
	}
	shown, err := chooseClass(ctx, "")
	for err == nil && len(latencies) < labelCount {
		time.Sleep(pause)
		if len(truth[shown.ID]) == 0 {
			shown, err = chooseClass(ctx, "")
			continue
		}
		shown, err = chooseClass(ctx, truth[shown.ID][0])
		latency := time.Duration(shown.Milliseconds * float64(time.Millisecond))
		latencies = append(latencies, latency)
		if shown.WasFitting {
			duringRefit = append(duringRefit, latency)
		}
	}
	return latencies, duringRefit, err
}
