package schema_test

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/hosttest"
	"github.com/probrel/probrel/internal/testutil/sqltest"
)

// iterationScale is higher under the build tag ci.
var iterationScale = 1

var (
	pageStatements = slices.Concat(indexQueries, autoQueries, bayesQueries, []string{
		statusSQL, "SELECT * FROM probrel_suggest",
		"UPDATE document SET text = 'cat' WHERE url = 'c2'", "INSERT INTO document (url) VALUES ('gone')", "SELECT probrel_index()",
	})
	programStatements = slices.Concat(autoQueries, bayesQueries, roadQueries, homeQueries, []string{statusSQL, "SELECT probrel_drop('homes.prm')"})
)

// openCompleteDatabase returns a database on the fastest host of this build.
func openCompleteDatabase(t *testing.T) sqltest.DB {
	t.Helper()
	hosts := hosttest.ListHosts()
	db := sqltest.UseOneConnection(t, hosts[min(1, len(hosts)-1)].Open(t, ":memory:"))
	db.MustExec(completeSetup...)
	for _, statements := range [][]string{pageStatements, programStatements} {
		db.MustExec("BEGIN")
		db.MustExec(statements...)
		db.MustExec("ROLLBACK")
	}
	return db
}

// runAfterTampering runs tampering and then statements in a transaction that it rolls back, and returns
// the error messages of statements. A recovered panic fails the test.
func runAfterTampering(db sqltest.DB, statements []string, tampering string, args ...any) (messages []string) {
	db.T.Helper()
	db.MustExec("BEGIN")
	defer db.MustExec("ROLLBACK")
	// New values of stamp invalidate the connection's caches.
	db.MustExec("UPDATE probrel_task SET stamp = random()", "UPDATE probrel_format SET stamp = random()", "UPDATE probrel_program SET stamp = random()")
	if _, err := db.TryQuery(tampering, args...); err != nil {
		return nil
	}
	for _, sql := range statements {
		_, err := db.TryQuery(sql)
		if err == nil {
			continue
		}
		messages = append(messages, err.Error())
		if strings.Contains(err.Error(), "internal error") {
			db.T.Errorf("after %s with %#v, %s: %.300v", tampering, args, sql, err)
		}
	}
	return messages
}

func expectMessage(t *testing.T, tampering string, messages []string, expected string) {
	t.Helper()
	if !slices.ContainsFunc(messages, func(message string) bool { return strings.Contains(message, expected) }) {
		t.Errorf("after %s the errors are %q, expected one that contains %q", tampering, messages, expected)
	}
}

const storedColumns = `FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table' AND t.rootpage > 0
	AND (t.name GLOB 'probrel_*' OR t.name GLOB '*cpd*' OR t.name = 'link') AND t.name NOT GLOB '*evaluation*'`

// Many invalid values cannot be detected, so only the tamperings in expectedErrors must fail.
func TestInvalidValuesInPrivateTablesAreErrors(t *testing.T) {
	expectedErrors := map[string]string{
		`UPDATE OR IGNORE probrel_format SET "version" = ?`:      "upgrade probrel",
		`UPDATE OR IGNORE probrel_vector SET "body" = ?`:         "index in this database is corrupt",
		`UPDATE OR IGNORE probrel_posting SET "block" = ?`:       "index in this database is corrupt",
		`UPDATE OR IGNORE probrel_term_weight SET "weights" = ?`: "weights are corrupt",
		`UPDATE OR IGNORE probrel_program SET "source" = ?`:      "roads:1:",
		"DELETE FROM probrel_format WHERE ? NOT NULL":            "probrel_format is missing, or is not the table that probrel created",
		"DELETE FROM probrel_program WHERE ? NOT NULL":           `the program "roads" is not in probrel_program`,
		"DELETE FROM probrel_vocabulary WHERE ? NOT NULL":        "index in this database is corrupt",
	}
	db := openCompleteDatabase(t)
	invalidValues := []any{1<<31 - 1, "x", -1 << 62, math.Inf(1)}
	tamperings := db.MustQuery(`SELECT 'UPDATE OR IGNORE ' || t.name || ' SET "' || c.name || '" = ?' ` + storedColumns +
		` UNION SELECT 'DELETE FROM ' || t.name || ' WHERE ? NOT NULL' ` + storedColumns)
	for tampering := range strings.SplitSeq(tamperings, "; ") {
		if table := tableNamePattern.FindStringSubmatch(tampering)[1]; db.MustQuery("SELECT count(*) FROM "+table) == "0" {
			continue
		}
		statements := pageStatements
		if strings.Contains(tampering, "_cpd") || strings.Contains(tampering, "probrel_program") || strings.Contains(tampering, "probrel_model_table") {
			statements = programStatements
		}
		for _, value := range invalidValues[:min(len(invalidValues), iterationScale)] {
			messages := runAfterTampering(db, statements, tampering, value)
			if expected, exists := expectedErrors[tampering]; exists {
				expectMessage(t, tampering, messages, expected)
				delete(expectedErrors, tampering)
			}
		}
	}
	if len(expectedErrors) > 0 {
		t.Errorf("these tamperings were not run: %q", expectedErrors)
	}
}

var tableNamePattern = regexp.MustCompile(`(?:IGNORE|FROM) (\w+)`)

// Each mutation replaces one word of a stored program. An unknown word must give an error with
// its position. Another word of the same program may also give a valid program.
func TestMutatedProgramsGivePositionedErrors(t *testing.T) {
	const mutation = "UPDATE probrel_program SET source = substr(source, 1, ?) || ? || substr(source, ?) WHERE name = ?"
	db, random, wordPattern := openCompleteDatabase(t), rand.New(rand.NewPCG(1, 2)), regexp.MustCompile(`\w+`)
	for _, program := range []struct {
		name, predicate string
		queries         []string
	}{
		{"model of the task default", "probrel_training", autoQueries},
		{"model of the task noise", "probrel_training", bayesQueries},
		{"roads", "road", roadQueries},
		{"homes.prm", "owner_id", homeQueries},
	} {
		source := db.MustQuery("SELECT source FROM probrel_program WHERE name = ?", program.name)
		replaceWord := func(start, end int, word string) []string {
			return runAfterTampering(db, program.queries, mutation, start, word, end+1, program.name)
		}
		start := strings.LastIndex(source, program.predicate)
		messages := replaceWord(start, start+len(program.predicate), "unknown_word")
		expectMessage(t, "a mutation of "+program.name, messages, program.name+":")
		expectMessage(t, "a mutation of "+program.name, messages, "unknown_word")

		words := wordPattern.FindAllStringIndex(source, -1)
		for range 50 * iterationScale {
			target, replacement := words[random.IntN(len(words))], words[random.IntN(len(words))]
			replaceWord(target[0], target[1], source[replacement[0]:replacement[1]])
		}
	}
}

func TestCorruptWeightsAreAnError(t *testing.T) {
	db := openCompleteDatabase(t)
	db.MustExec("UPDATE probrel_term_weight SET weights = substr(weights, 2)", "UPDATE probrel_task SET stamp = random()")
	for _, sql := range autoQueries {
		db.ExpectError(sql, "corrupt; classify")
	}
	db.MustExec(classifySQL)
	db.MustExec(autoQueries...)
}

// A checksum detects accidental corruption, but the author of an untrusted file can recompute it.
func TestMutatedPackedValuesAreReportedAsCorrupt(t *testing.T) {
	db, random, mutatedColumnCount, errorCount := openCompleteDatabase(t), rand.New(rand.NewPCG(1, 2)), 0, 0
	for names := range strings.SplitSeq(db.MustQuery("SELECT t.name, c.name "+storedColumns+" AND c.type = 'BLOB'"), "; ") {
		table, column, _ := strings.Cut(names, " ")
		var original []byte
		if err := db.QueryRowx("SELECT max(" + column + ") FROM " + table).Scan(&original); err != nil {
			t.Fatal(err)
		}
		if len(original) <= crc32.Size {
			continue
		}
		mutatedColumnCount++
		for range 3 * iterationScale {
			for _, message := range runAfterTampering(db, pageStatements, "UPDATE "+table+" SET "+column+" = ?", mutatePacked(original, random)) {
				expectMessage(t, "a mutation of "+names, []string{message}, " corrupt; ")
				errorCount++
			}
		}
	}
	if mutatedColumnCount < 7 || errorCount == 0 {
		t.Errorf("mutations of %d columns caused %d errors; expected at least 7 columns and 1 error", mutatedColumnCount, errorCount)
	}
}

// mutatePacked replaces one byte of original by a small or a large varint, and recomputes the checksum.
func mutatePacked(original []byte, random *rand.Rand) []byte {
	body := original[:len(original)-crc32.Size]
	offset := random.IntN(len(body))
	mutated := binary.AppendUvarint(slices.Clone(body[:offset]), random.Uint64()>>[]int{0, 33, 57, 62}[random.IntN(4)])
	mutated = append(mutated, body[offset+1:]...)
	return binary.LittleEndian.AppendUint32(mutated, crc32.Checksum(mutated, crc32.MakeTable(crc32.Castagnoli)))
}
