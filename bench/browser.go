package main

import (
	"context"

	"github.com/chromedp/chromedp"
)

// openBrowser returns the context of a headless Chromium, which starts with the first action.
func openBrowser(ctx context.Context) (_ context.Context, closeBrowser func()) {
	// The browser's sandbox needs privileges that containers do not have, and the pages need no network beyond loopback.
	offline := chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	ctx, cancelAllocator := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox, offline)...)
	ctx, cancel := chromedp.NewContext(ctx)
	return ctx, func() {
		cancel()
		cancelAllocator()
	}
}
