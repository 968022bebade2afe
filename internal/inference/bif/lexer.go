package bif

import "strings"

// The token kinds other than punctuation, whose kind is its character.
const (
	endToken  = 0
	wordToken = 'w'
)

// lexer has one token of lookahead, at text[start:next]. It treats commas as white space, because writers differ
// in their use. After an error, the token is endToken.
type lexer struct {
	text        string
	start, next int
	kind        byte
	token       string
	err         error
}

const (
	space = 1 + iota
	punctuation
)

var characterClasses = func() (table [256]byte) {
	for _, c := range " \t\r\n\f," {
		table[c] = space
	}
	for _, c := range `{}()[];|"` {
		table[c] = punctuation
	}
	return table
}()

// fail stops the lexer unless err is nil. Only the first error is kept.
func (l *lexer) fail(err error) {
	if l.err == nil {
		l.err = err
	}
	if err != nil {
		l.kind, l.start, l.next = endToken, len(l.text), len(l.text)
	}
}

// skipPast advances beyond the next occurrence of terminator, and returns the text before it.
func (l *lexer) skipPast(terminator string) string {
	skipped, _, found := strings.Cut(l.text[l.next:], terminator)
	l.next = min(l.next+len(skipped)+len(terminator), len(l.text))
	if !found && terminator != "\n" {
		l.fail(newError(l.start, "this is never closed; add %s", terminator))
	}
	return skipped
}

func (l *lexer) advance() {
	for l.next < len(l.text) {
		l.start = l.next
		c := l.text[l.next]
		l.next++
		switch {
		case characterClasses[c] == space:
		case c == '/' && strings.HasPrefix(l.text[l.next:], "/"):
			l.skipPast("\n")
		case c == '/' && strings.HasPrefix(l.text[l.next:], "*"):
			l.skipPast("*/")
		case c == '"':
			l.kind = wordToken
			l.token = l.skipPast(`"`)
			return
		case characterClasses[c] == punctuation:
			l.kind, l.token = c, l.text[l.start:l.next]
			return
		default:
			next := l.next
			for next < len(l.text) && characterClasses[l.text[next]] == 0 {
				next++
			}
			l.kind, l.token, l.next = wordToken, l.text[l.start:next], next
			return
		}
	}
	l.kind, l.start = endToken, len(l.text)
}

func (l *lexer) failUnexpected(expected string) {
	if l.kind == endToken {
		l.fail(newError(l.start, "the file ends where %s should be; is it complete?", expected))
	} else {
		l.fail(newError(l.start, "expected %s, not %.40q", expected, l.token))
	}
}

func (l *lexer) accept(kind byte) bool {
	found := l.kind == kind
	if found {
		l.advance()
	}
	return found
}

func (l *lexer) expect(kind byte) {
	if !l.accept(kind) {
		l.failUnexpected(string(kind))
	}
}

func (l *lexer) acceptKeyword(name string) bool {
	return l.kind == wordToken && strings.EqualFold(l.token, name) && l.accept(wordToken)
}

func (l *lexer) expectWord(description string) string {
	token := l.token
	if token == "" || !l.accept(wordToken) {
		l.failUnexpected(description)
	}
	return token
}

// hasMoreEntries skips properties, and consumes the closing brace of the block if that is next.
func (l *lexer) hasMoreEntries() bool {
	for l.kind == wordToken && strings.EqualFold(l.token, "property") {
		for l.next < len(l.text) && l.text[l.next] != ';' {
			l.next++
			if l.text[l.next-1] == '"' {
				l.skipPast(`"`)
			}
		}
		l.advance()
		l.expect(';')
	}
	if l.kind == endToken {
		l.failUnexpected("}")
	}
	return l.err == nil && !l.accept('}')
}
