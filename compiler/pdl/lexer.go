package pdl

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/probrel/probrel/compiler/syntax"
)

type lexer struct{ syntax.Scanner }

func (l *lexer) peekToken() lexer {
	lookahead := *l
	lookahead.nextToken()
	return lookahead
}

func (l *lexer) nextToken() {
	switch rest, done := l.Advance(syntax.SkipSpace(l.File.Text, l.End)); {
	case done:
	case rest[0] == '"' || rest[0] == '\'':
		l.scanQuoted(syntax.QuotedText, rest)
	case rest[0] == '`':
		l.scanQuoted(syntax.QuotedName, rest)
	default:
		l.Consume(syntax.Symbol, scanSymbol(rest))
	}
}

func (l *lexer) scanQuoted(kind syntax.TokenKind, rest string) {
	quote, n := rest[0], 1
	for ; n < len(rest) && rest[n] != quote && rest[n] != '\n'; n++ {
		if rest[n] == '\\' {
			n++
		}
	}
	if n >= len(rest) || rest[n] != quote {
		l.Failf(l.Pos(), "this quote does not close on its line; add %c, and write a line break as \\n", quote)
		return
	}
	l.Consume(kind, n+1)
	l.Text = rest[1:n]
	if strings.IndexByte(l.Text, '\\') >= 0 {
		l.unescape()
	}
}

func (l *lexer) unescape() {
	var text []byte
	for rest := l.Text; rest != ""; {
		if len(rest) > 1 && rest[0] == '\\' && strings.IndexByte("\"'`", rest[1]) >= 0 {
			rest = rest[1:]
		}
		r, _, tail, err := strconv.UnquoteChar(rest, 0)
		if err != nil || r == 0 {
			l.Failf(l.At(l.End-1-len(rest)), `this is not an escape that text can hold; write a backslash as \\`)
			return
		}
		text, rest = utf8.AppendRune(text, r), tail
	}
	l.Text = string(text)
}

func scanSymbol(s string) int {
	if len(s) > 1 {
		switch s[:2] {
		case ":-", "::", "?-", "!=", "<=", ">=", "||", "<>", "==", "=<", `\+`, `\=`:
			return 2
		}
	}
	_, n := utf8.DecodeRuneInString(s)
	return n
}
