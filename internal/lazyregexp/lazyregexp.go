// Package lazyregexp compiles a package-level regular expression on first use, so that it adds nothing to start-up time.
package lazyregexp

import (
	"regexp"
	"sync"
)

// Regexp forwards each method to the regexp.Regexp of its pattern.
type Regexp struct{ compile func() *regexp.Regexp }

// New returns the expression for pattern. Its first use panics if pattern is invalid.
func New(pattern string) Regexp {
	return Regexp{sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
}

// MatchString calls [regexp.Regexp.MatchString].
func (r Regexp) MatchString(text string) bool {
	return r.compile().MatchString(text)
}

// FindString calls [regexp.Regexp.FindString].
func (r Regexp) FindString(text string) string {
	return r.compile().FindString(text)
}

// FindStringIndex calls [regexp.Regexp.FindStringIndex].
func (r Regexp) FindStringIndex(text string) []int {
	return r.compile().FindStringIndex(text)
}

// FindStringSubmatch calls [regexp.Regexp.FindStringSubmatch].
func (r Regexp) FindStringSubmatch(text string) []string {
	return r.compile().FindStringSubmatch(text)
}

// FindStringSubmatchIndex calls [regexp.Regexp.FindStringSubmatchIndex].
func (r Regexp) FindStringSubmatchIndex(text string) []int {
	return r.compile().FindStringSubmatchIndex(text)
}

// FindAllString calls [regexp.Regexp.FindAllString].
func (r Regexp) FindAllString(text string, limit int) []string {
	return r.compile().FindAllString(text, limit)
}

// FindAllStringSubmatch calls [regexp.Regexp.FindAllStringSubmatch].
func (r Regexp) FindAllStringSubmatch(text string, limit int) [][]string {
	return r.compile().FindAllStringSubmatch(text, limit)
}

// ReplaceAllString calls [regexp.Regexp.ReplaceAllString].
func (r Regexp) ReplaceAllString(text, replacement string) string {
	return r.compile().ReplaceAllString(text, replacement)
}

// ReplaceAllStringFunc calls [regexp.Regexp.ReplaceAllStringFunc].
func (r Regexp) ReplaceAllStringFunc(text string, replace func(string) string) string {
	return r.compile().ReplaceAllStringFunc(text, replace)
}
