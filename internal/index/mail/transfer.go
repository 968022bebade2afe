package mail

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
)

// The decoders of the standard library stop at the first deviation from RFC 2045, which recommends lenient decoding.

// decodeBase64 ignores characters outside the alphabet, and needs no padding. After padding, a line that is
// not base64, such as a mailing list's footer, starts a remainder that is kept as it is.
func decodeBase64(text string) []byte {
	var decoded []byte
	symbols := make([]byte, 0, len(text))
	flushSymbols := func() {
		if len(symbols)%4 == 1 {
			symbols = symbols[:len(symbols)-1]
		}
		decoded, _ = base64.RawStdEncoding.AppendDecode(decoded, symbols) // Every symbol is in the alphabet.
		symbols = symbols[:0]
	}
	offset, isPadded := 0, false
	for line := range strings.Lines(text) {
		if isPadded && strings.ContainsFunc(strings.TrimSpace(line), func(r rune) bool { return r != '=' && !isBase64Symbol(r) }) {
			return append(append(decoded, '\n'), text[offset:]...)
		}
		for _, c := range []byte(line) {
			if isBase64Symbol(rune(c)) {
				symbols, isPadded = append(symbols, c), false
			} else if c == '=' && len(symbols)%4 > 1 {
				flushSymbols()
				isPadded = true
			}
		}
		offset += len(line)
	}
	flushSymbols()
	return decoded
}

func isBase64Symbol(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '+' || r == '/'
}

// decodeQuotedPrintable accepts lines of any length, and keeps an equals sign that starts no escape.
func decodeQuotedPrintable(text string) []byte {
	decoded := make([]byte, 0, len(text))
	for {
		literal, rest, found := strings.Cut(text, "=")
		decoded = append(decoded, literal...)
		if !found {
			return decoded
		}
		var octet [1]byte
		if afterPadding := strings.TrimLeft(rest, " \t\r"); afterPadding == "" || afterPadding[0] == '\n' {
			text = strings.TrimPrefix(afterPadding, "\n") // A soft line break.
		} else if count, _ := hex.Decode(octet[:], []byte(rest[:min(len(rest), 2)])); count == 1 {
			decoded, text = append(decoded, octet[0]), rest[2:]
		} else {
			decoded, text = append(decoded, '='), rest
		}
	}
}

// joinFlowedLines implements DelSp of RFC 3676, where a trailing space marks a line break inside a word.
func joinFlowedLines(text string) string {
	var joined strings.Builder
	isContinuation := false
	for line := range strings.Lines(text) {
		if isContinuation {
			line = strings.TrimPrefix(strings.TrimLeft(line, ">"), " ")
		}
		content := strings.TrimRight(line, "\r\n")
		isContinuation = strings.HasSuffix(content, " ") && content != "-- "
		if isContinuation {
			line = content[:len(content)-1]
		}
		joined.WriteString(line)
	}
	return joined.String()
}
