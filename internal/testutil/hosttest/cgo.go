//go:build cgo

package hosttest

import "github.com/probrel/probrel/driver/mattn"

func cgoHosts() []Host {
	return []Host{{"mattn", wrapWithCleanup(mattn.Open)}, {"extension", NewExtensionOpener("./cmd/libprobrel")}}
}
