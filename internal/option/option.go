// Package option reads the name=value arguments of SQL functions.
package option

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// ErrInvalid matches the error for an unknown option or an invalid value.
var ErrInvalid = errors.New("invalid option")

type invalidError struct{ error }

func (invalidError) Is(target error) bool { return target == ErrInvalid }

// Errorf returns an error that matches ErrInvalid.
func Errorf(format string, args ...any) error { return invalidError{fmt.Errorf(format, args...)} }

// Set is a function's arguments. Read every applicable option, then call Err, which reports an invalid value or an
// unknown name.
type Set struct {
	valuesByName map[string][]string
	isRead       map[string]bool
	positional   []string
	err          error
}

var namePattern = regexp.MustCompile(`^([A-Za-z][\w-]*)=`)

// Parse reads a SQL function's arguments, and ignores NULLs.
func Parse(args []value.Value) *Set {
	var texts []string
	for _, arg := range args {
		if !arg.IsNull() {
			texts = append(texts, arg.String())
		}
	}
	return NewSet(texts...)
}

// NewSet parses args. Names are case-insensitive, and a hyphen equals an underscore.
func NewSet(args ...string) *Set {
	s := &Set{valuesByName: map[string][]string{}, isRead: map[string]bool{}}
	for _, arg := range args {
		match := namePattern.FindStringSubmatch(arg)
		if match == nil {
			s.positional = append(s.positional, arg)
			continue
		}
		name := normalizeName(match[1])
		s.valuesByName[name] = append(s.valuesByName[name], arg[len(match[0]):])
	}
	return s
}

func normalizeName(name string) string { return strings.ReplaceAll(strings.ToLower(name), "-", "_") }

// Override replaces the values of the option name by text.
func (s *Set) Override(name, text string) { s.valuesByName[name] = []string{text} }

// Positional consumes the arguments that have no name, such as files.
func (s *Set) Positional() []string {
	positional := s.positional
	s.positional = nil
	return positional
}

// Strings returns every value of an option that may be repeated.
func (s *Set) Strings(name string) []string {
	s.isRead[name] = true
	return s.valuesByName[name]
}

// String returns an option's last value.
func (s *Set) String(name, defaultValue string) string {
	return parseLastValue(s, name, defaultValue, "text", func(text string) (string, bool) { return text, true })
}

// Bool accepts true, 1, yes or on, and their opposites.
func (s *Set) Bool(name string, defaultValue bool) bool {
	return parseLastValue(s, name, defaultValue, "true or false", func(text string) (bool, bool) {
		i := slices.Index([]string{"false", "true", "0", "1", "no", "yes", "off", "on"}, strings.ToLower(text))
		return i%2 == 1, i >= 0
	})
}

// Int reads an integer.
func (s *Set) Int(name string, defaultValue int) int {
	return parseLastValue(s, name, defaultValue, "a whole number", func(text string) (int, bool) {
		n, err := strconv.Atoi(text)
		return n, err == nil
	})
}

// Float reads a finite number.
func (s *Set) Float(name string, defaultValue float64) float64 {
	return parseLastValue(s, name, defaultValue, "a number", func(text string) (float64, bool) {
		x, err := strconv.ParseFloat(text, 64)
		return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
	})
}

func parseLastValue[T any](s *Set, name string, defaultValue T, expected string, parse func(string) (T, bool)) T {
	values := s.Strings(name)
	if len(values) == 0 {
		return defaultValue
	}
	text := values[len(values)-1]
	parsed, ok := parse(text)
	if !ok {
		s.err = cmp.Or(s.err, Errorf("the option %s must be %s, not %q", name, expected, text))
		return defaultValue
	}
	return parsed
}

// TakeUnread consumes the unread options, and returns them as sorted name=value arguments for NewSet.
func (s *Set) TakeUnread() []string {
	var unreadArgs []string
	for _, name := range s.listUnread() {
		for _, text := range s.Strings(name) {
			unreadArgs = append(unreadArgs, name+"="+text)
		}
	}
	return unreadArgs
}

func (s *Set) listUnread() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.valuesByName)), func(name string) bool { return s.isRead[name] })
}

// Err reports the first invalid value, or else an unread argument.
func (s *Set) Err() error {
	isRead := cmp.Or(strings.Join(slices.Sorted(maps.Keys(s.isRead)), ", "), "none")
	switch unread := s.listUnread(); {
	case s.err != nil:
		return s.err
	case len(unread) > 0:
		return Errorf("there is no option %q here; the options are: %s", unread[0], isRead)
	case len(s.positional) > 0:
		return Errorf("the argument %q must have the form name=value; the options are: %s", s.positional[0], isRead)
	}
	return nil
}
