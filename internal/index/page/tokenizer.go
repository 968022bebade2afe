package page

import (
	"hash/crc32"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// tokenizer wraps html.Tokenizer to guarantee linear time. html.Tokenizer clears a map of attribute names at each tag,
// and the map never shrinks, so one tag with a million attributes would slow every later tag.
type tokenizer struct {
	*html.Tokenizer
	rest       string
	needsReset bool
	nameBuffer []byte
}

// customElementBit distinguishes the hash of a name from an atom.
const customElementBit = 1 << 31

func newTokenizer(source string) tokenizer {
	return tokenizer{Tokenizer: html.NewTokenizer(strings.NewReader(source)), rest: source}
}

func (t *tokenizer) next() html.TokenType {
	const maxTagBytes = 4 << 10
	token := t.Next()
	if token == html.StartTagToken || token == html.SelfClosingTagToken {
		if t.needsReset {
			*t = newTokenizer(t.rest)
			token = t.Next()
		}
		t.needsReset = len(t.Raw()) > maxTagBytes
	}
	t.rest = t.rest[len(t.Raw()):]
	return token
}

// readTagName returns the atom of the current tag or, for a custom element, a hash of its name. It reads the raw tag,
// because TagName allocates.
func (t *tokenizer) readTagName() atom.Atom {
	raw := t.Raw()[1:]
	if raw[0] == '/' {
		raw = raw[1:]
	}
	t.nameBuffer = t.nameBuffer[:0]
	for _, b := range raw {
		if isSpace(b) || b == '/' || b == '>' {
			break
		}
		t.nameBuffer = append(t.nameBuffer, toLowerASCII(b))
	}
	if name := atom.Lookup(t.nameBuffer); name != 0 {
		return name
	}
	return atom.Atom(crc32.ChecksumIEEE(t.nameBuffer) | customElementBit)
}
