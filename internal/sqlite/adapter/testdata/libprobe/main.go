// Libprobe is package probe as a loadable extension.
package main

/*
int probrel_load(void *db, char **message, void *api);

int sqlite3_extension_init(void *db, char **message, void *api) { return probrel_load(db, message, api); }
*/
import "C"

import (
	"github.com/probrel/probrel/internal/sqlite/adapter/clib"
	"github.com/probrel/probrel/internal/sqlite/adapter/testdata/probe"
)

func init() { clib.ServeExtension(probe.Library) }

func main() {}
