//go:build cgo

package adapter_test

import (
	"github.com/probrel/probrel/internal/sqlite/adapter/clib"
	"github.com/probrel/probrel/internal/sqlite/adapter/testdata/probe"
	"github.com/probrel/probrel/internal/testutil/hosttest"
)

func init() {
	clib.Serve(probe.Library)
	probeExtension = hosttest.NewExtensionOpener("./internal/sqlite/adapter/testdata/libprobe")
}
