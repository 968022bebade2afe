package terms

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/rangetable"
)

const zeroWidthSpace = '\u200b'

var (
	fold = cases.Fold() // Stateless, so goroutines may share it.

	// unspaced contains the scripts without spaces between words, and the Japanese prolonged sound mark, which belongs
	// to no script.
	unspaced = rangetable.Merge(unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, rangetable.New('ー'))

	invisible = rangetable.Merge(unicode.Cf, unicode.Variation_Selector)

	// Folding turns the Turkish İ into an i with a second dot.
	twiceDottedI = []byte("i\u0307")
)

// unicodeScanner is the reference tokenizer. The ASCII fast paths produce the same terms.
type unicodeScanner struct{ text, scratch []byte }

func (u *unicodeScanner) scanTerms(text string, visit func(term []byte)) {
	for rest := u.normalise(text); len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		switch classifyRune(r) {
		case spacedLetter:
			size = findWordEnd(rest)
			visit(truncateTerm(rest[:size]))
		case unspacedLetter:
			size = visitBigrams(rest, visit)
		case separator, mark:
		}
		rest = rest[size:]
	}
}

func (u *unicodeScanner) normalise(text string) []byte {
	u.text = u.text[:0]
	for _, r := range text {
		if r < '\u00ad' || r == zeroWidthSpace || !unicode.Is(invisible, r) {
			u.text = utf8.AppendRune(u.text, r)
		}
	}
	u.compose()
	u.scratch, _, _ = transform.Append(fold, u.scratch[:0], u.text) // Valid UTF-8 always folds.
	u.text, u.scratch = u.scratch, u.text
	if bytes.Contains(u.text, twiceDottedI) {
		u.text = bytes.ReplaceAll(u.text, twiceDottedI, twiceDottedI[:1])
	}
	u.compose()
	return u.text
}

func (u *unicodeScanner) compose() {
	if norm.NFKC.QuickSpan(u.text) < len(u.text) {
		u.text, u.scratch = norm.NFKC.Append(u.scratch[:0], u.text...), u.text
	}
}

type runeKind uint8

const (
	separator runeKind = iota
	mark
	spacedLetter
	unspacedLetter
)

func classifyRune(r rune) runeKind {
	const firstUnspaced = '\u0e00'
	switch {
	case unicode.IsLetter(r) || unicode.IsNumber(r):
		if r >= firstUnspaced && unicode.Is(unspaced, r) {
			return unspacedLetter
		}
		return spacedLetter
	case unicode.IsMark(r):
		return mark
	}
	return separator
}

func findWordEnd(text []byte) (end int) {
	for end < len(text) {
		r, size := utf8.DecodeRune(text[end:])
		if k := classifyRune(r); k != spacedLetter && k != mark {
			break
		}
		end += size
	}
	return end
}

// visitBigrams visits each bigram of the unspaced run at the start of text, or its only character, and returns the
// length of the run.
func visitBigrams(text []byte, visit func(term []byte)) int {
	start, middle := 0, findCharacterEnd(text, 0)
	for end := findCharacterEnd(text, middle); end > middle; end = findCharacterEnd(text, middle) {
		visit(truncateTerm(text[start:end]))
		start, middle = middle, end
	}
	if start == 0 {
		visit(truncateTerm(text[:middle]))
	}
	return middle
}

// findCharacterEnd returns the offset after the unspaced letter at start and its marks, or start if there is none.
func findCharacterEnd(text []byte, start int) int {
	end := start
	for expectedKind := unspacedLetter; end < len(text); expectedKind = mark {
		r, size := utf8.DecodeRune(text[end:])
		if classifyRune(r) != expectedKind {
			break
		}
		end += size
	}
	return end
}

func truncateTerm(term []byte) []byte {
	if len(term) <= MaxBytes {
		return term
	}
	end := MaxBytes
	for !utf8.RuneStart(term[end]) {
		end--
	}
	return term[:end]
}
