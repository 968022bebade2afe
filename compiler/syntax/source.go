package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Size limits, which bound the memory and stack that compiling an untrusted program can use.
const (
	MaxBytes      = 256 << 20 // of one file
	MaxArguments  = 100       // of one atom or function
	MaxBody       = 1000      // subgoals and tests in one rule
	MaxChain      = 100_000   // subgoals in a chain of dependent rules
	MaxIterations = 1000      // of one iterate statement
	MaxDepth      = 100       // of one expression
)

const byteOrderMark = "\ufeff"

// File is the name and source text of a program.
type File struct{ Name, Text string }

// Start returns the offset of the first token, or an error if the file cannot be a program.
func (f *File) Start() (int, error) {
	if len(f.Text) > MaxBytes {
		return 0, fmt.Errorf("%s is over the limit of %d MB for a program; keep the facts in a table", f.Name, MaxBytes>>20)
	}
	if !isText(f.Text) {
		invalidOffset := strings.IndexFunc(f.Text, func(r rune) bool { return r == 0 || r == utf8.RuneError })
		return 0, Errorf(Pos{f, invalidOffset}, "this is not UTF-8 text; save the program as UTF-8")
	}
	// With CR line endings, the first comment would extend to the end of the file.
	if strings.Contains(strings.TrimSpace(f.Text), "\r") && !strings.Contains(f.Text, "\n") {
		return 0, Errorf(Pos{f, strings.IndexByte(f.Text, '\r')}, "the lines end in CR alone; convert the file, as with tr '\\r' '\\n'")
	}
	return len(f.Text) - len(strings.TrimPrefix(f.Text, byteOrderMark)), nil
}

// isText reports whether s is valid in SQL source: UTF-8 without NUL.
func isText(s string) bool { return utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 }

// Pos is a byte offset in a file. A generated statement has the zero Pos.
type Pos struct {
	File   *File
	Offset int
}

// String returns file:line.
func (p Pos) String() string {
	if p.File == nil {
		return "generated"
	}
	return fmt.Sprintf("%s:%d", p.File.Name, strings.Count(p.File.Text[:p.Offset], "\n")+1)
}

// Error is a compile error. Its message includes the source line and a caret.
type Error struct {
	Pos     Pos
	Message string
}

// Errorf returns an Error at pos.
func Errorf(pos Pos, format string, args ...any) error {
	return &Error{Pos: pos, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string {
	if e.Pos.File == nil {
		return e.Message
	}
	text := e.Pos.File.Text
	start := strings.LastIndexByte(text[:e.Pos.Offset], '\n') + 1
	before := strings.TrimPrefix(text[start:e.Pos.Offset], byteOrderMark)
	after, _, _ := strings.Cut(text[e.Pos.Offset:], "\n")
	left, right := truncateExcerpt(before, strings.TrimRight(after, "\r"))
	return fmt.Sprintf("%s:%d: %s\n    %s%s\n    %s^", e.Pos, utf8.RuneCountInString(before)+1, e.Message,
		left, right, strings.Repeat(" ", utf8.RuneCountInString(left)))
}

// truncateExcerpt shortens the text before and after the caret, and replaces control characters by spaces.
func truncateExcerpt(before, after string) (left, right string) {
	const contextBytes = 100
	if len(before) > contextBytes {
		before = "..." + strings.ToValidUTF8(before[len(before)-contextBytes:], "")
	}
	if len(after) > contextBytes {
		after = strings.ToValidUTF8(after[:contextBytes], "") + "..."
	}
	replaceControl := func(r rune) rune {
		if r < ' ' || r == 0x7f {
			return ' '
		}
		return r
	}
	return strings.Map(replaceControl, before), strings.Map(replaceControl, after)
}
