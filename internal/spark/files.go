package spark

import (
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/probrel/probrel/compiler/dialect"
)

// file is one input file. Files are numbered in the order of the paths, and within a path by name.
type file struct {
	Number int    `json:"number"`
	Input  int    `json:"input"`
	URI    string `json:"uri"`
	Name   string `json:"name"`
}

// maxFiles keeps every id exactly representable as a float64.
const maxFiles = 1 << (53 - recordBits)

// partitionPattern matches a directory such as year=2026, which represents a column of the Parquet files in it.
var partitionPattern = regexp.MustCompile(`/[^/]+=[^/]*/[^/]+$`)

// listFiles creates the view file, and returns a query for the files' lines: a number, a name and the line in
// hexadecimal. Text is passed unchanged to probrel's readers, and Parquet is converted to JSON Lines.
func (r *run) listFiles() (files []file, lines string, err error) {
	var inputs []string
	for input, location := range r.Paths {
		view := "input_" + strconv.Itoa(input)
		var found []file
		if err := r.Open(view, location, "binaryFile", map[string]string{"recursiveFileLookup": "true"}); err != nil {
			return nil, "", err
		}
		if err := r.Query(&found, "SELECT probrel_uri AS uri FROM "+view); err != nil {
			return nil, "", err
		}
		if len(found) == 0 {
			return nil, "", fmt.Errorf("%s is empty; check the program that wrote it", location)
		}
		slices.SortFunc(found, func(a, b file) int { return strings.Compare(a.URI, b.URI) })
		for _, f := range found {
			files = append(files, file{Number: len(files), Input: input, URI: f.URI})
		}
		line, err := r.openLines(view, location, found[0].URI)
		if err != nil {
			return nil, "", err
		}
		inputs = append(inputs, fmt.Sprintf(`SELECT /*+ BROADCAST(file) */ file.number, file.name, lines.line
			FROM (SELECT probrel_uri AS uri, hex(%s) AS line FROM %s) AS lines JOIN file ON file.uri = lines.uri AND file.input = %d`, line, view, input))
	}
	if len(files) > maxFiles {
		return nil, "", fmt.Errorf("there are %d files, and the limit is %d; join them into larger ones", len(files), maxFiles)
	}
	assignFileNames(files)
	return files, strings.Join(inputs, " UNION ALL "), r.Upload("file", "number INT, input INT, uri STRING, name STRING", func(rows *json.Encoder) (err error) {
		for i := 0; i < len(files) && err == nil; i++ {
			err = rows.Encode(files[i])
		}
		return err
	})
}

// openLines creates view for the input at location, and returns the expression for one of its lines.
func (r *run) openLines(view, location, firstURI string) (string, error) {
	isParquet, err := r.StartsWith(firstURI, "PAR1")
	if err != nil {
		return "", err
	}
	if !isParquet {
		return "value", r.Open(view, location, "text", map[string]string{"recursiveFileLookup": "true", "lineSep": "\n"})
	}
	options := map[string]string{"mergeSchema": "true", "recursiveFileLookup": strconv.FormatBool(!partitionPattern.MatchString(firstURI))}
	if err := r.Open(view, location, "parquet", options); err != nil {
		return "", err
	}
	columns, err := r.describeColumns(view)
	if err != nil {
		return "", err
	}
	var cells []string
	for _, column := range columns[1:] {
		cell := dialect.Spark.Quote(column.Name)
		if column.Type == "binary" { // HTML is often stored as binary.
			cell = "string(" + cell + ")"
		}
		cells = append(cells, quoteLiteral(column.Name), cell)
	}
	return "to_json(named_struct(" + strings.Join(cells, ", ") + "), map('ignoreNullFields', 'false'))", nil
}

type column struct {
	Name string `json:"col_name"`
	Type string `json:"data_type"`
}

func (r *run) describeColumns(view string) (columns []column, err error) {
	err = r.Query(&columns, "DESCRIBE QUERY SELECT * FROM "+view)
	return columns, err
}

// assignFileNames sets the Name of each of files, for messages and generated keys: its base name if that is unique, and
// otherwise its URI.
func assignFileNames(files []file) {
	getBaseName := func(f file) string {
		name, _ := url.PathUnescape(path.Base(f.URI)) // Spark escaped it.
		return strings.TrimSuffix(strings.Map(replaceControlCharacter, name), ".gz")
	}
	nameCounts := map[string]int{}
	for _, f := range files {
		nameCounts[getBaseName(f)]++
	}
	for i, f := range files {
		files[i].Name = getBaseName(f)
		if nameCounts[getBaseName(f)] > 1 {
			files[i].Name = f.URI
		}
	}
}

// replaceControlCharacter maps tabs and line breaks to spaces, so that a name stays in its cell.
func replaceControlCharacter(r rune) rune { return max(r, ' ') }
