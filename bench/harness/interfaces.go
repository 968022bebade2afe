package harness

import (
	"os/exec"
)

// Interface is a host that provides probrel's SQL functions.
type Interface string

// The interfaces. The extension is loaded into Python's sqlite3.
const (
	ViaCLI       Interface = "CLI"
	ViaMattn     Interface = "mattn"
	ViaModernc   Interface = "modernc"
	ViaExtension Interface = "extension"
)

// Interfaces lists every Interface.
var Interfaces = []Interface{ViaCLI, ViaMattn, ViaModernc, ViaExtension}

// RunSQL runs statements in order through via, and reads all their rows. The time is measured from opening db to
// closing it. The CLI starts once for each statement, and its start-up is included.
func (b *Bench) RunSQL(via Interface, db string, statements ...string) (Result, error) {
	switch via {
	case ViaCLI:
		return b.runSQLInCLI(db, statements)
	case ViaExtension:
		extension, err := b.BuildExtension()
		if err != nil {
			return Result{}, err
		}
		return b.RunPeer(nil, "via_extension.py", append([]string{extension, db}, statements...)...)
	default:
		program, err := b.buildOnce("viago", "bench", "./viago")
		if err != nil {
			return Result{}, err
		}
		return runSelfTimed(exec.Command(program, append([]string{string(via), db}, statements...)...), nil)
	}
}

func (b *Bench) runSQLInCLI(db string, statements []string) (total Result, err error) {
	for _, statement := range statements {
		result, err := b.RunCLI("sql", db, statement, "--format", "csv")
		if err != nil {
			return Result{}, err
		}
		total = total.Add(result)
	}
	return total, nil
}
