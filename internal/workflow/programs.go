package workflow

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/probrel/probrel/compiler/load"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/catalog"
	"github.com/probrel/probrel/internal/inference/ground"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/target/store"
)

// ErrProgramNotFound indicates that no installed program has the requested name.
var ErrProgramNotFound = errors.New("there is no program")

// Program identifies a program's source.
type Program struct {
	// Name is its name in the database. If Path is empty, the extension of Name selects the language of Text.
	Name string
	// Path is a file, or the name of a shipped program.
	Path string
	Text string
}

// load parses the program and adds the evidence of the option observe. The caller must have read its own options.
func (p Program) load(conn host.Conn, options *option.Set) (catalog.Location, *syntax.Program, error) {
	location, observations, err := parseProgramOptions(conn, p.Name, options)
	if err != nil {
		return location, nil, err
	}
	var source *syntax.Program
	if p.Path != "" {
		source, err = load.ReadFile(conn.Context(), p.Path)
	} else {
		source, err = load.ParseText(conn.Context(), p.Name, p.Text)
	}
	for _, observation := range observations {
		if err == nil {
			err = load.AddObservation(source, observation)
		}
	}
	return location, source, err
}

func parseProgramOptions(conn host.Conn, name string, options *option.Set) (location catalog.Location, observations []string, err error) {
	location, err = catalog.ParseLocation(conn, name, options)
	observations = options.Strings("observe")
	return location, observations, cmp.Or(err, options.Err())
}

// RunProgram installs program, and returns the answers to its queries.
func RunProgram(conn host.Conn, program Program, options *option.Set) ([]catalog.Answer, error) {
	location, source, err := program.load(conn, options)
	if err != nil {
		return nil, err
	}
	return location.Run(source)
}

// QueryProgram returns the answers to the queries of program. It does not write.
func QueryProgram(conn host.Conn, program Program, options *option.Set) ([]catalog.Answer, error) {
	if answers, err := queryNetwork(conn, program, options); answers != nil || err != nil {
		return answers, err
	}
	location, source, err := program.load(conn, options)
	if err != nil {
		return nil, err
	}
	compiled, err := location.Compile(source)
	if err != nil {
		return nil, err
	}
	return compiled.Answers()
}

// queryNetwork is the fast path for a Bayesian network file. It returns nil, nil if it does not apply.
func queryNetwork(conn host.Conn, program Program, options *option.Set) ([]catalog.Answer, error) {
	network, err := load.ReadNetwork(conn.Context(), program.Path)
	if network == nil {
		return nil, err
	}
	location, observations, err := parseProgramOptions(conn, program.Name, options)
	if err != nil {
		return nil, err
	}
	return location.SolveMarginals(network, observations)
}

// ExplainAtom returns the probability of a ground atom, its most probable proofs, and the facts to which it is most
// sensitive.
func ExplainAtom(conn host.Conn, program Program, atomText string, options *option.Set) ([]ground.Reason, error) {
	const defaultCount = 10
	count := options.Int("top", defaultCount)
	location, source, err := program.load(conn, options)
	if err != nil {
		return nil, err
	}
	if count < 1 {
		return nil, option.Errorf("the option top is the number of proofs and facts to show; it must be at least 1, not %d", count)
	}
	atom, err := load.ParseAtom(source, atomText)
	if err != nil {
		return nil, err
	}
	return location.Explain(source, atom, count)
}

// DropProgram uninstalls the program or the target task name, and returns the edited CPD tables, which it preserves.
func DropProgram(conn host.Conn, name string, options *option.Set) (preservedTables []string, err error) {
	location, err := catalog.ParseLocation(conn, name, options)
	if err := cmp.Or(err, options.Err()); err != nil {
		return nil, err
	}
	err = conn.Atomically(func() error {
		if existed, err := store.DeleteTask(conn, location.Schema, name, true); err != nil || existed {
			return err
		}
		if existed, err := location.Drop(); err != nil || !existed {
			return cmp.Or(err, fmt.Errorf("%w %q; probrel_status() lists those installed", ErrProgramNotFound, name))
		}
		preservedTables, err = location.ListEditedCPDs()
		return err
	})
	return preservedTables, err
}
