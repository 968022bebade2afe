package catalog

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler"
	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// cpdTable is a table that a relational model created. Its definition contains a digest of the original rows, which
// detects edits by any tool.
type cpdTable struct {
	name, digest string
	isEdited     bool
	choices      prm.Choices
}

const digestLabel = "-- Edit its rows freely. As counted, their digest was "

// choiceLabel starts a comment in a table's definition that records a choice, so that an edited table keeps its meaning.
const choiceLabel = "\n-- Chosen from the data: "

func formatChoices(choices prm.Choices) string {
	var comments strings.Builder
	for _, subject := range slices.Sorted(maps.Keys(choices)) {
		fmt.Fprintf(&comments, "%s%q %q", choiceLabel, subject, choices[subject])
	}
	return comments.String()
}

func parseChoices(definition string) prm.Choices {
	choices := prm.Choices{}
	for _, comment := range strings.Split(definition, choiceLabel)[1:] {
		var subject, text string
		if _, err := fmt.Sscanf(comment, "%q %q", &subject, &text); err == nil {
			choices[subject] = text
		}
	}
	return choices
}

func computeDigest(columns string, rows [][]value.Value) string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = formatRow(row)
	}
	slices.Sort(lines)
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(columns+strings.Join(lines, "\n"))))
}

func formatRow(row []value.Value) string {
	cells := make([]string, len(row))
	for i, cell := range row {
		cells[i] = host.FormatLiteral(cell)
	}
	return "(" + strings.Join(cells, ", ") + ")"
}

// listCPDTables finds the program's CPDs by their markers. An index, trigger or foreign key on a CPD counts as an edit,
// because DROP TABLE would remove or break it.
func (p Location) listCPDTables() ([]cpdTable, error) {
	master := p.qualifyName("sqlite_master")
	definitions, err := host.QueryAll(p.Conn, "SELECT name, sql, EXISTS (SELECT 1 FROM "+master+` AS other WHERE other.rowid <> own.rowid AND other.sql NOT NULL
		AND (other.tbl_name = own.name COLLATE NOCASE OR other.type = 'table' AND other.sql LIKE '%REFERENCES%' || own.name || '%'))
		FROM `+master+" AS own WHERE type = 'table' AND instr(sql, ?) ORDER BY name", value.Text(digestLabel))
	var tables []cpdTable
	for _, row := range definitions {
		name := row[0].String()
		heading, rest, isOwned := strings.Cut(row[1].String(), compiler.FormatMarker(p.Name, name)+digestLabel)
		if !isOwned {
			continue
		}
		rows, err := host.QueryAll(p.Conn, "SELECT * FROM "+p.qualifyName(name))
		if err != nil {
			return nil, err
		}
		originalDigest, columns, _ := strings.Cut(rest, "\n")
		tables = append(tables, cpdTable{name, originalDigest, row[2].Int() != 0 || computeDigest(columns, rows) != originalDigest, parseChoices(heading)})
	}
	return tables, err
}

func (p Location) dropCPDs() error {
	tables, err := p.listCPDTables()
	for _, table := range tables {
		if err == nil && !table.isEdited {
			err = host.Exec(p.Conn, "DROP TABLE "+p.qualifyName(table.name))
		}
	}
	return err
}

// ListEditedCPDs returns the names of the CPD tables that the user has changed. Drop preserves them.
func (p Location) ListEditedCPDs() ([]string, error) {
	tables, err := p.listCPDTables()
	return listEdited(tables), err
}

func listEdited(tables []cpdTable) (names []string) {
	for _, table := range tables {
		if table.isEdited {
			names = append(names, table.name)
		}
	}
	return names
}

// readCPDStatus estimates the CPDs again, to find those that no longer match the data.
func (p Location) readCPDStatus() ([]CPDStatus, error) {
	tables, err := p.listCPDTables()
	if len(tables) == 0 {
		return nil, err
	}
	var current []learnedCPD
	program, err := p.compileStored()
	if err == nil && program.Model != nil {
		model := completedModel{Program: program, unrolled: program.newUnrolledModel(), edited: listEdited(tables)}
		current, _, err = model.learnCPDs()
	}
	var statuses []CPDStatus
	for _, table := range tables {
		state := "out of date; run the model again"
		switch {
		case table.isEdited:
			state = "edited"
		case err != nil:
			state, _, _ = strings.Cut("broken: "+err.Error(), "\n")
		case slices.ContainsFunc(current, func(c learnedCPD) bool { return c.Table == table.name && c.computeDigest() == table.digest }):
			state = "up to date"
		}
		statuses = append(statuses, CPDStatus{table.name, state})
	}
	return statuses, p.Conn.Context().Err()
}
