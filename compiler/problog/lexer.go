package problog

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/probrel/probrel/compiler/syntax"
)

type lexer struct{ syntax.Scanner }

func (l *lexer) fail(offset int, format string, args ...any) {
	l.Failf(l.At(offset), format, args...)
}

func (l *lexer) failUnsupported(offset int, construct, hint string) {
	l.fail(offset, "probrel does not support ProbLog's %s; %s", construct, hint)
}

func (l *lexer) nextToken() {
	switch rest, done := l.Advance(l.skipSpace()); {
	case done:
	case rest[0] == '\'':
		l.scanQuoted(syntax.QuotedName, rest)
	case rest[0] == '"':
		l.scanQuoted(syntax.QuotedText, rest)
	default:
		l.Consume(syntax.Symbol, scanSymbol(rest))
	}
}

// skipSpace skips whitespace and comments, and returns the offset of the next token.
func (l *lexer) skipSpace() int {
	text, i := l.File.Text, l.End
	for i < len(text) {
		switch r, n := utf8.DecodeRuneInString(text[i:]); {
		case r == '%':
			line, _, _ := strings.Cut(text[i:], "\n")
			i += len(line)
		case r == '/' && strings.HasPrefix(text[i:], "/*"):
			comment, _, closed := strings.Cut(text[i+2:], "*/")
			if !closed {
				l.fail(i, "this comment does not close; add */")
				return len(text)
			}
			i += len(comment) + 4
		case unicode.IsSpace(r):
			i += n
		default:
			return i
		}
	}
	return i
}

func (l *lexer) scanQuoted(kind syntax.TokenKind, rest string) {
	var text []byte
	quote, from := rest[0], 1
	for i := 1; i < len(rest) && rest[i] != '\n'; i++ {
		isEscape := i+1 < len(rest) && (rest[i] == '\\' || rest[i] == quote && rest[i+1] == quote)
		switch {
		case isEscape:
			index := strings.IndexByte(`\'"nt`, rest[i+1])
			if index < 0 {
				l.fail(l.Offset+i, `this escape is not one of \\ \' \" \n \t; write a backslash as \\`)
				return
			}
			text = append(append(text, rest[from:i]...), "\\'\"\n\t"[index])
			i++
			from = i + 1
		case rest[i] == quote:
			l.Consume(kind, i+1)
			l.Text = string(text) + rest[from:i]
			return
		}
	}
	l.fail(l.Offset, "this quote does not close on its line; add %c", quote)
}

// scanSymbol returns the length of the longest operator that starts s, so that a:-\+b needs no spaces.
func scanSymbol(s string) int {
	for n := min(3, len(s)); n > 1 && s[0] != '.'; n-- {
		if getPriority(s[:n]) > 0 || s[:n] == `\+` || s[:n] == "?-" {
			return n
		}
	}
	_, n := utf8.DecodeRuneInString(s)
	return n
}
