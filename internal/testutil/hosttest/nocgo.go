//go:build !cgo && !ci

package hosttest

func cgoHosts() []Host { return nil }
