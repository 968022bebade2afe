// Package terms tokenizes text into terms, assigns ids to them and counts them.
//
// A term is a run of letters and digits, in NFKC form and case-folded. Text in a script without spaces between words is
// split into overlapping character bigrams.
package terms

import "unicode/utf8"

// MaxBytes is the length to which a term is truncated.
const MaxBytes = 64

// asciiFold maps an ASCII letter or digit to its lower case, and any other byte to zero.
var asciiFold = func() (fold [256]byte) {
	for b := byte('0'); b <= '9'; b++ {
		fold[b] = b
	}
	for b := byte('a'); b <= 'z'; b++ {
		fold[b], fold[b-'a'+'A'] = b, b
	}
	return fold
}()

// Scanner tokenizes text. The zero value is ready to use. It is not safe for concurrent use.
type Scanner struct {
	term    [MaxBytes]byte
	general unicodeScanner
}

// ForEachTerm calls visit with each term of text, in order. The next call reuses the bytes.
func (s *Scanner) ForEachTerm(text string, visit func(term []byte)) {
	for offset := 0; offset < len(text); {
		if isSeparator(text[offset]) {
			offset++
			continue
		}
		offset = s.scanWord(text, offset, visit)
	}
}

// scanWord visits the terms from start to the next ASCII separator, and returns the offset of that separator.
func (s *Scanner) scanWord(text string, start int, visit func(term []byte)) int {
	end := start
	for ; end < len(text) && asciiFold[text[end]] != 0; end++ {
		if end-start < MaxBytes {
			s.term[end-start] = asciiFold[text[end]]
		}
	}
	if end == len(text) || text[end] < utf8.RuneSelf {
		visit(s.term[:min(end-start, MaxBytes)])
		return end
	}
	for end < len(text) && !isSeparator(text[end]) {
		end++
	}
	s.general.scanTerms(text[start:end], visit)
	return end
}

func isSeparator(b byte) bool { return b < utf8.RuneSelf && asciiFold[b] == 0 }

// Split returns the terms of text, in order.
func Split(text string) []string {
	var all []string
	new(Scanner).ForEachTerm(text, func(term []byte) { all = append(all, string(term)) })
	return all
}
