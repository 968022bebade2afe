package syntax

import "strings"

// TokenKind is the lexical class of a token.
type TokenKind uint8

// The token kinds.
const (
	EndOfFile  TokenKind = iota
	Word                 // a name, a variable or a keyword
	QuotedName           // never a keyword or an operator
	QuotedText
	Number
	Symbol
)

// Token is one token of a program.
type Token struct {
	Kind   TokenKind
	Offset int
	Text   string // without quotes and escapes
}

// Is reports whether t is the given symbol.
func (t Token) Is(symbol string) bool { return t.Kind == Symbol && t.Text == symbol }

// IsKeyword reports whether t is the unquoted word keyword, ignoring case.
func (t Token) IsKeyword(keyword string) bool {
	return t.Kind == Word && strings.EqualFold(t.Text, keyword)
}

// IsName reports whether t is a word or a quoted name.
func (t Token) IsName() bool { return t.Kind == Word || t.Kind == QuotedName }

// Scanner is the lexer core that all front ends share. It is a value type, so a copy serves as lookahead.
// After the first error it stays at the end of the file, so that every parser loop terminates.
type Scanner struct {
	Token
	File *File
	End  int // end offset of the current token
	Last int // end offset of the previous token
	Err  error
}

// NewScanner returns a scanner positioned before the first token of file.
func NewScanner(file *File) Scanner {
	s := Scanner{File: file}
	var err error
	s.End, err = file.Start()
	if err != nil {
		s.Stop(err)
	}
	return s
}

// Pos returns the position of the current token.
func (s *Scanner) Pos() Pos { return s.At(s.Offset) }

// At returns the position of an offset.
func (s *Scanner) At(offset int) Pos { return Pos{s.File, offset} }

// Stop records err unless there is an earlier error, and skips to the end of the file.
func (s *Scanner) Stop(err error) {
	if s.Err == nil {
		s.Err = err
	}
	s.End = len(s.File.Text)
	s.Token = Token{Offset: s.End}
}

// Failf stops with a syntax error at pos.
func (s *Scanner) Failf(pos Pos, format string, args ...any) {
	if s.Err == nil {
		s.Stop(Errorf(pos, format, args...))
	}
}

// Consume makes the next n bytes the current token.
func (s *Scanner) Consume(kind TokenKind, n int) {
	s.End = s.Offset + n
	s.Kind, s.Text = kind, s.File.Text[s.Offset:s.End]
}

// Advance scans the token at offset. If that is a quote or an operator, whose syntax differs between
// languages, done is false and the caller scans it from rest.
func (s *Scanner) Advance(offset int) (rest string, done bool) {
	// This distinguishes the full stop in `a.5 b.` from the decimal point in `a; .5 b.`
	followsAtom := offset == s.End && (s.IsName() || s.Is(")"))
	s.Last, s.Offset, rest = s.End, offset, s.File.Text[offset:]
	switch {
	case rest == "":
		s.Consume(EndOfFile, 0)
	case rest[0] == '(' || rest[0] == ')' || rest[0] == ',' || rest[0] == ';':
		s.Consume(Symbol, 1)
	case rest[0]-'0' < 10 || rest[0] == '.' && len(rest) > 1 && rest[1]-'0' < 10 && !followsAtom:
		s.Consume(Number, ScanNumber(rest))
	default:
		s.Consume(Word, ScanWord(rest))
		return rest, s.Text != ""
	}
	return rest, true
}
