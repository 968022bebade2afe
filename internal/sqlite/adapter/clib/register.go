package clib

// #include "glue.h"
import "C"

import (
	"github.com/probrel/probrel/internal/fileaccess"
	"github.com/probrel/probrel/internal/sqlite/adapter"
	"github.com/probrel/probrel/internal/sqlite/host"
)

var servedLibrary host.Library

// Serve sets the library that the C entry points, probrel_init and probrel_load, register on a connection.
// Call it from an init function.
func Serve(library host.Library) { servedLibrary = library }

// ServeExtension is Serve for a loadable extension, whose host program may run untrusted SQL and set a progress handler.
func ServeExtension(library host.Library) {
	servedLibrary, C.probrel_is_extension = library, 1
	fileaccess.DenyByDefault()
}

//export probrelRegister
func probrelRegister(handle *C.sqlite3, message **C.char) C.int {
	_, err := adapter.Register(db{handle}, servedLibrary, findFileDenialReason(handle))
	return reportError(message, err)
}

// findFileDenialReason returns "" if the connection may access files. The reason is never a parameter of
// an exported function, because load_extension() in SQL can call any exported symbol.
func findFileDenialReason(handle *C.sqlite3) string {
	switch {
	case C.probrel_is_extension == 0:
		return ""
	case C.probrel_has_running_statement(handle) != 0:
		// Only the host program can grant file access: SQL that loads the extension must not gain it.
		return "probrel was loaded during a SQL statement, as by SELECT load_extension(), and not through the host's API"
	case C.probrel_is_read_only(handle) != 0:
		return "the connection is read-only"
	}
	return ""
}

//export probrelRelease
func probrelRelease(handle C.uintptr_t) { adapter.Handle(handle).Release() }
