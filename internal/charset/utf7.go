package charset

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"regexp"
	"unicode/utf16"
)

var utf7Sequence = regexp.MustCompile(`\+[A-Za-z0-9+/]*-?`)

// decodeUTF7 implements RFC 2152, which old mail uses and golang.org/x/text omits.
func decodeUTF7(content []byte) (text string, isValid bool) {
	return convertToUTF8(utf7Sequence.ReplaceAllFunc(content, func(sequence []byte) []byte {
		encoded := bytes.TrimSuffix(sequence[1:], []byte("-"))
		if len(encoded) == 0 {
			return []byte("+")
		}
		decoded, err := base64.RawStdEncoding.AppendDecode(nil, encoded)
		if err != nil {
			return []byte{0xff} // Invalid in UTF-8, and therefore reported.
		}
		units := make([]uint16, len(decoded)/2)
		for i := range units {
			units[i] = binary.BigEndian.Uint16(decoded[2*i:])
		}
		return []byte(string(utf16.Decode(units)))
	}), nil)
}
