//go:build cgo

package docs_test

import "github.com/probrel/probrel/internal/testutil/hosttest"

func init() { buildExtension = hosttest.BuildLibrary }
