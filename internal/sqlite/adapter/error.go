package adapter

import (
	"context"
	"errors"
	"strconv"

	"github.com/probrel/probrel/internal/parallel"
	"github.com/probrel/probrel/internal/sqlite/host"
)

// Result codes, as in sqlite3.h.
const (
	codeError     = 1
	codeBusy      = 5
	codeReadOnly  = 8
	codeInterrupt = 9
)

// Error is an error that SQLite reported.
type Error struct {
	Code    int
	Message string
}

func (e *Error) Error() string { return e.Message }

// sentinelErrors maps primary result codes to the errors that they match. SQLITE_INTERRUPT matches
// context.Canceled, so that callers need not know whether SQLite or Go detected the interruption.
var sentinelErrors = map[int]error{codeBusy: host.ErrBusy, codeReadOnly: host.ErrReadOnly, codeInterrupt: context.Canceled}

func (e *Error) Is(target error) bool { return sentinelErrors[e.Code&0xff] == target }

var errInterrupted = &Error{codeInterrupt, "interrupted"}

// ConvertError returns the result code and message to report to SQLite for err. Only the codes that a program may
// handle are preserved: others would make SQLite rerun the calling statement, or roll back its transaction.
func ConvertError(err error) (code int, message string) {
	if errors.Is(err, context.Canceled) {
		return errInterrupted.Code, errInterrupted.Message
	}
	if code := getResultCode(err); code == codeBusy || code == codeReadOnly {
		return code, err.Error()
	}
	return codeError, err.Error()
}

// getResultCode returns the primary result code in err, or 0.
func getResultCode(err error) int {
	if cause, ok := errors.AsType[*Error](err); ok {
		return cause.Code & 0xff
	}
	return 0
}

// recoverPanic stores a panic in *err. Every callback defers it, so that no panic unwinds through SQLite.
func recoverPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = parallel.NewPanicError(cause)
	}
}

// NewInListError returns the error for the result code of a failed sqlite3_vtab_in_first or sqlite3_vtab_in_next.
func NewInListError(code int) error {
	return &Error{code, "cannot read the operand of IN: SQLite result code " + strconv.Itoa(code)}
}
