package fileaccess

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestEveryOperationFollowsPolicyAndEnvironment(t *testing.T) {
	DenyByDefault()
	allowed, denied, withoutPolicy := WithPolicy(t.Context(), ""), WithPolicy(t.Context(), "of a test"), t.Context()
	for i, c := range []struct {
		ctx       context.Context
		setting   string
		isAllowed bool
	}{
		{allowed, "", true}, {denied, "", false}, {withoutPolicy, "", false},
		{denied, "on", true}, {allowed, "off", false}, {allowed, "of", false},
	} {
		t.Setenv(environmentVariable, c.setting)
		path := filepath.Join(t.TempDir(), "file")
		writeErr := WriteAtomically(c.ctx, path, []byte("content"))
		file, openErr := Open(c.ctx, path)
		_ = file.Close() // It is nil if Open failed.
		_, statErr := Stat(c.ctx, path)
		_, lstatErr := Lstat(c.ctx, path)
		_, dirErr := DirFS(c.ctx, filepath.Dir(path))
		_, stdinErr := Stdin(c.ctx)
		for operation, err := range []error{writeErr, openErr, statErr, lstatErr, dirErr, stdinErr} {
			if c.isAllowed && err != nil || !c.isAllowed && !errors.Is(err, ErrDenied) {
				t.Errorf("case %d, operation %d: the error is %v", i, operation, err)
			}
		}
		if content, _ := os.ReadFile(path); (string(content) == "content") != c.isAllowed {
			t.Errorf("case %d: the file contains %q", i, content)
		}
	}
}
