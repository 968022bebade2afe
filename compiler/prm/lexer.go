package prm

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/probrel/probrel/compiler/syntax"
)

const quotes = "\"'`"

var twoCharacterSymbols = []string{"<-", "<=", ">=", "!=", "<>"}

// token is a syntax.Token with its file. The zero token is absent.
type token struct {
	kind syntax.TokenKind
	pos  syntax.Pos
	text string // without quotes
}

func (t token) is(text string) bool {
	return (t.kind == syntax.Symbol || t.kind == syntax.Word) && strings.EqualFold(t.text, text)
}

func (t token) isPresent() bool { return t.kind != syntax.EndOfFile }

func (t token) isName() bool { return t.kind == syntax.Word || t.kind == syntax.QuotedName }

// lexer adds the quotes and operators of a model to the shared scanner. It embeds the current token.
type lexer struct {
	token
	scanner syntax.Scanner
}

func (l *lexer) fail(pos syntax.Pos, format string, args ...any) {
	l.scanner.Failf(pos, format, args...)
	l.next()
}

func (l *lexer) peek() token {
	ahead := *l
	ahead.next()
	return ahead.token
}

// next returns the current token, and scans the following one.
func (l *lexer) next() token {
	current, s := l.token, &l.scanner
	rest, done := s.Advance(syntax.SkipSpace(s.File.Text, s.End))
	switch {
	case s.Kind == syntax.Number && syntax.ScanWord(rest) > len(s.Text): // a name such as 2nd_place
		s.Consume(syntax.Word, syntax.ScanWord(rest))
	case done:
	case slices.Contains(twoCharacterSymbols, rest[:min(2, len(rest))]):
		s.Consume(syntax.Symbol, 2)
	case strings.IndexByte(quotes, rest[0]) >= 0:
		scanQuoted(s, rest)
	default:
		_, length := utf8.DecodeRuneInString(rest)
		s.Consume(syntax.Symbol, length)
	}
	l.token = token{s.Kind, s.Pos(), s.Text}
	return current
}

// scanQuoted consumes the quoted name at the start of text, in which a doubled quote is an escape, as in SQL.
// A quote that is not closed on its line is consumed as a symbol.
func scanQuoted(s *syntax.Scanner, text string) {
	quote := text[:1]
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		if text[i] != text[0] {
			continue
		}
		i++
		if !strings.HasPrefix(text[i:], quote) {
			s.Consume(syntax.QuotedName, i)
			s.Text = strings.ReplaceAll(text[1:i-1], quote+quote, quote)
			return
		}
	}
	s.Consume(syntax.Symbol, 1)
}
