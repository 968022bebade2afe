//go:build !cgo

package main

import "github.com/probrel/probrel/driver/modernc"

var openDriver = modernc.Open
