package main

import (
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/probrel/probrel/internal/progress"
)

// progressState is the bar of the current stage.
var progressState struct {
	sync.Mutex
	stage string
	bar   *progressbar.ProgressBar
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func watchProgress() {
	if isTerminal(os.Stderr) {
		progress.Watch(showProgress)
	}
}

// showProgress, like clearProgress, ignores errors from writing to the terminal.
func showProgress(stage string, done, total int64) {
	progressState.Lock()
	defer progressState.Unlock()
	if progressState.bar == nil || stage != progressState.stage {
		clearBar()
		if total == 0 {
			total = -1 // a spinner
		}
		progressState.stage, progressState.bar = stage, progressbar.NewOptions64(total,
			progressbar.OptionSetDescription(stage),
			progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetSpinnerChangeInterval(0),
			progressbar.OptionClearOnFinish())
	}
	_ = progressState.bar.Set64(done)
}

// clearProgress removes the bar, so that results start on a clean line.
func clearProgress() {
	progressState.Lock()
	defer progressState.Unlock()
	clearBar()
}

func clearBar() {
	if progressState.bar != nil {
		_ = progressState.bar.Finish()
		progressState.bar = nil
	}
}
