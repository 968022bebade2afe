// Package fileaccess is the only way in which a SQL function reaches the file system. Each operation first
// checks the policy of the calling connection, which the context from host.Conn.Context carries.
package fileaccess

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// environmentVariable overrides the policy of every connection in the process. Its value is "on" or "off".
const environmentVariable = "PROBREL_FILE_ACCESS"

// ErrDenied is wrapped by the error of every denied operation.
var ErrDenied = errors.New("file access is disabled")

type policyKey struct{}

// defaultDenialReason applies to a context that carries no policy.
var defaultDenialReason string

// DenyByDefault denies file access to every context that carries no policy, so that code which drops the
// connection's context cannot bypass it. Call it from an init function.
func DenyByDefault() { defaultDenialReason = "the operation is not associated with a connection" }

// WithPolicy returns a context that denies file access for denialReason, or allows it if denialReason is empty.
func WithPolicy(ctx context.Context, denialReason string) context.Context {
	return context.WithValue(ctx, policyKey{}, denialReason)
}

// Check returns an error that wraps ErrDenied unless ctx allows file access.
func Check(ctx context.Context) error {
	denialReason, hasPolicy := ctx.Value(policyKey{}).(string)
	if !hasPolicy {
		denialReason = defaultDenialReason
	}
	switch setting := os.Getenv(environmentVariable); {
	case setting == "on" || setting == "" && denialReason == "":
		return nil
	case setting != "":
		return fmt.Errorf("%w, because %s is %q and not \"on\"", ErrDenied, environmentVariable, setting)
	}
	return fmt.Errorf("%w, because %s; if all SQL in this process is trusted, start it with %s=on", ErrDenied, denialReason, environmentVariable)
}

func callIfAllowed[T any](ctx context.Context, operation func(path string) (T, error), path string) (T, error) {
	if err := Check(ctx); err != nil {
		var zero T
		return zero, err
	}
	return operation(path)
}

// Open is os.Open, if ctx allows file access.
func Open(ctx context.Context, path string) (*os.File, error) {
	return callIfAllowed(ctx, os.Open, path)
}

// Stat is os.Stat, if ctx allows file access.
func Stat(ctx context.Context, path string) (fs.FileInfo, error) {
	return callIfAllowed(ctx, os.Stat, path)
}

// Lstat is os.Lstat, if ctx allows file access.
func Lstat(ctx context.Context, path string) (fs.FileInfo, error) {
	return callIfAllowed(ctx, os.Lstat, path)
}

// DirFS is os.DirFS, if ctx allows file access.
func DirFS(ctx context.Context, directory string) (fs.FS, error) {
	if err := Check(ctx); err != nil {
		return nil, err
	}
	return os.DirFS(directory), nil
}

// Stdin returns os.Stdin, if ctx allows file access.
func Stdin(ctx context.Context) (*os.File, error) {
	if err := Check(ctx); err != nil {
		return nil, err
	}
	return os.Stdin, nil
}

// WriteAtomically replaces the file at path with content, if ctx allows file access. A failure leaves path unchanged.
func WriteAtomically(ctx context.Context, path string, content []byte) error {
	if err := Check(ctx); err != nil {
		return err
	}
	temporaryPath := fmt.Sprintf("%s.%d.part", path, os.Getpid())
	err := os.WriteFile(temporaryPath, content, 0o666) // The umask restricts the mode.
	if err == nil {
		err = os.Rename(temporaryPath, path)
	}
	if err != nil {
		_ = os.Remove(temporaryPath) // The first error is the one to report.
	}
	return err
}
