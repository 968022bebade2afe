package submit

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// errorPrefix starts an output line that makes the query fail with the rest of the line as its message.
const errorPrefix = "!"

// Transform returns a query that streams the rows of input through command, a shipped program that calls Serve. The
// program reads one tab-separated line per row, and writes JSON objects with the columns schema.
func Transform(command, input, schema string) string {
	return fmt.Sprintf(`SELECT inline(array(from_json(if(startswith(line, '%s'), raise_error(substr(line, 2)), line), '%s', map('mode', 'FAILFAST'))))
		FROM (SELECT TRANSFORM(*) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t'
			USING '%s' AS (line STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' FROM (%s))`, errorPrefix, schema, command, input)
}

// Serve is the worker side of Transform. An error from work becomes the query's error.
func Serve(in io.Reader, out io.Writer, work func(rows *json.Encoder) error) error {
	workErr := WriteJSON(out, work)
	if workErr == nil {
		return nil
	}
	if _, err := fmt.Fprintln(out, errorPrefix+strings.Join(strings.Fields(workErr.Error()), " ")); err != nil {
		return err
	}
	_, err := io.Copy(io.Discard, in) // Otherwise Spark would report a broken pipe instead of the error.
	return err
}

// WriteJSON calls write with a buffered JSON Lines encoder for out.
func WriteJSON(out io.Writer, write func(rows *json.Encoder) error) error {
	buffered := bufio.NewWriterSize(out, 64<<10)
	return errors.Join(write(json.NewEncoder(buffered)), buffered.Flush())
}
