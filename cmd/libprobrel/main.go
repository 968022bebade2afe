// Libprobrel is probrel as a loadable SQLite extension. Build it with
//
//	go build -buildmode=c-shared -o libprobrel.so ./cmd/libprobrel
package main

/*
int probrel_load(void *db, char **message, void *api);

// SQLite tries this name first, so the file loads under any file name.
#ifdef _WIN32
__declspec(dllexport)
#endif
int sqlite3_extension_init(void *db, char **message, void *api) { return probrel_load(db, message, api); }
*/
import "C"

import (
	"github.com/probrel/probrel/internal/memory"
	"github.com/probrel/probrel/internal/sqlite/adapter/clib"
	"github.com/probrel/probrel/sqlfuncs"
)

func init() {
	memory.PaceCollector()
	clib.ServeExtension(sqlfuncs.Library())
}

func main() {}
