package submit

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// Stage creates the staging directory beside out, which must not exist, so that Publish is a single rename.
func (s *Session) Stage(out string) error {
	s.outputDirectory = strings.TrimRight(out, "/")
	s.stagingDirectory = s.outputDirectory + ".unfinished-" + strings.ToLower(rand.Text()[:12])
	if err := s.checkOutputAbsent(); err != nil {
		return err
	}
	return s.callDriver(nil, "stage", s.stagingDirectory)
}

func (s *Session) pathExists(path string) (exists bool, err error) {
	err = s.callDriver(&exists, "exists", path)
	return exists, err
}

func (s *Session) checkOutputAbsent() error {
	exists, err := s.pathExists(s.outputDirectory)
	if exists {
		return fmt.Errorf("%s exists, and probrel overwrites nothing; remove it, or name a new directory", s.outputDirectory)
	}
	return err
}

// Publish moves the results to the output directory atomically.
func (s *Session) Publish() error {
	if err := s.checkOutputAbsent(); err != nil {
		return err
	}
	var renamed bool
	if err := s.callDriver(&renamed, "rename", s.stagingDirectory+"/results", s.outputDirectory); err != nil || renamed {
		return err
	}
	return fmt.Errorf("cannot rename the results to %s; check that its directory can be written", s.outputDirectory)
}

// Query decodes a small query's rows into a slice of structs, by the names of the columns.
func (s *Session) Query(rows any, sql string) error { return s.callDriver(rows, "query", sql) }

// Exec runs a statement.
func (s *Session) Exec(sql string) error { return s.Query(nil, sql) }

// CreateView creates a temporary view of sql.
func (s *Session) CreateView(view, sql string) error {
	return s.Exec("CREATE OR REPLACE TEMPORARY VIEW " + view + " AS " + sql)
}

// Store materialises sql in the staging directory, so that its rows survive a worker's failure, and creates view over
// them.
func (s *Session) Store(view, sql string) error {
	return s.callDriver(nil, "store", view, sql, s.stagingDirectory+"/"+view)
}

// StoreResult is Store for a table that Publish publishes.
func (s *Session) StoreResult(name, sql string) error {
	return s.callDriver(nil, "store", name, sql, s.stagingDirectory+"/results/"+name)
}

// Open creates view over the files at path, which may be a directory or a pattern. Its first column, probrel_uri, is
// each row's file.
func (s *Session) Open(view, path, format string, options map[string]string) error {
	return s.callDriver(nil, "open", view, path, format, options)
}

// StartsWith reports whether the file at uri starts with prefix.
func (s *Session) StartsWith(uri, prefix string) (bool, error) {
	var head []byte
	err := s.callDriver(&head, "head", uri, len(prefix))
	return string(head) == prefix, err
}

// DistributeFile copies the local file at path to the working directory of every task.
func (s *Session) DistributeFile(path string) error {
	return s.callDriver(nil, "ship", formatFileURI(path))
}

func formatFileURI(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }

// Upload creates view, with the columns schema, from the JSON objects that write encodes.
func (s *Session) Upload(view, schema string, write func(rows *json.Encoder) error) error {
	local, remote := filepath.Join(s.Local, view+".json"), s.stagingDirectory+"/"+view+".json"
	file, err := os.Create(local)
	if err != nil {
		return err
	}
	if err := errors.Join(WriteJSON(file, write), file.Close()); err != nil {
		return err
	}
	return s.callDriver(nil, "upload", view, schema, "file:"+local, remote)
}

// Download passes the rows of sql to emit, in order, without collecting them in the driver's memory. The query's only
// column is JSON.
func Download[Row any](s *Session, name, sql string, emit func(Row) error) error {
	local := filepath.Join(s.Local, name)
	if err := s.callDriver(nil, "download", sql, s.stagingDirectory+"/"+name, "file:"+local); err != nil {
		return err
	}
	defer os.RemoveAll(local)
	entries, err := os.ReadDir(local)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), "part-") {
			continue
		}
		part, err := os.Open(filepath.Join(local, entry.Name()))
		if err != nil {
			return err
		}
		if err := errors.Join(ReadJSON(part, emit), part.Close()); err != nil {
			return err
		}
	}
	return nil
}

// ReadJSON passes each JSON value of in to emit.
func ReadJSON[Row any](in io.Reader, emit func(Row) error) error {
	for rows := json.NewDecoder(in); ; {
		var row Row
		err := rows.Decode(&row)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = emit(row)
		}
		if err != nil {
			return err
		}
	}
}
