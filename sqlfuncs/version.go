package sqlfuncs

import (
	"cmp"
	"runtime/debug"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// version is set by the linker in a release build.
var version string

func getVersion(host.Conn, []value.Value) (value.Value, error) { return value.Text(Version()), nil }

// Version returns the version of a release, or else the one that Go recorded for this module.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/probrel/probrel" {
				return module.Version
			}
		}
	}
	return cmp.Or(version, "(devel)")
}
