package labelling

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/jmoiron/sqlx"
)

// snapshot is a private copy of the user's database. The model is fitted there, so fitting locks nothing of the user's.
type snapshot struct {
	*sqlx.DB
	directory string
}

// createSnapshot copies the database at path through a connection of its own.
func createSnapshot(ctx context.Context, open OpenFunc, path string) (_ *snapshot, err error) {
	directory, err := os.MkdirTemp("", "probrel-label")
	if err != nil {
		return nil, err
	}
	// An open file outlives its name on Unix, so even a killed process leaves no copy. Elsewhere, close removes it.
	defer os.RemoveAll(directory)
	source, err := open(path)
	if err != nil {
		return nil, err
	}
	copyPath := filepath.Join(directory, "snapshot.db")
	_, err = source.ExecContext(ctx, "VACUUM INTO ?", copyPath)
	if err := errors.Join(err, source.Close()); err != nil {
		return nil, err
	}
	db, err := open(copyPath)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	s := &snapshot{db, directory}
	if _, err := db.ExecContext(ctx, "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE"); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *snapshot) close() error { return errors.Join(s.Close(), os.RemoveAll(s.directory)) }
