// Package charset decodes text in its declared charset, or else in a default that the user chooses.
// It detects no encoding, and it records which documents did not decode cleanly.
package charset

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
)

// aliases maps the names that Windows, Python and mail programs use to WHATWG labels.
var aliases = map[string]string{
	"latin-1": "latin1", "latin-2": "latin2", "latin-9": "l9", "latin9": "l9", "utf-8-sig": "utf-8", "macroman": "macintosh",
	"mac-roman": "macintosh", "cp874": "windows-874", "cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5",
	"euc-cn": "gbk", "utf16": "utf-16", "utf-16-le": "utf-16le", "utf-16-be": "utf-16be",
}

// Lookup returns the encoding that label names in the WHATWG Encoding Standard or the IANA registry, or nil.
func Lookup(label string) encoding.Encoding {
	label = strings.ToLower(strings.TrimSpace(label))
	if alias, found := aliases[strings.ReplaceAll(label, "_", "-")]; found {
		label = alias
	}
	// WHATWG maps ISO-2022-KR and similar labels to an encoding that discards the whole text.
	if found, err := htmlindex.Get(label); err == nil && found != encoding.Replacement {
		return found
	}
	found, _ := ianaindex.IANA.Encoding(label)
	return found
}

// The problems that Decode reports.
const (
	undeclaredProblem = "the text is not UTF-8 and declares no charset, so some characters were lost; " +
		"name its encoding, as in --encoding windows-1252"
	invalidDefaultProblem  = "some bytes are invalid in the encoding that --encoding names, and became U+FFFD"
	invalidDeclaredProblem = "some bytes are invalid in the declared charset, and became U+FFFD"
	unsupportedProblem     = "the declared charset is not supported, so some characters were lost; convert the text to UTF-8"
	overriddenProblem      = "the text is valid UTF-8, but declares no charset and was decoded as --encoding says; " +
		"if it is UTF-8, import it without that option"
)

// maxNamedDocuments is the number of documents that a warning lists.
const maxNamedDocuments = 3

// Decoder decodes a sequence of documents. The zero value has UTF-8 as its default.
type Decoder struct {
	// defaultEncoding is nil for UTF-8.
	defaultEncoding encoding.Encoding
	// pending lists the problems since the last EndDocument.
	pending   []string
	documents map[string]documentList
}

type documentList struct {
	firstNames []string
	count      int
}

// NewDecoder returns a Decoder whose default is the encoding named defaultLabel, or UTF-8 if that is empty.
func NewDecoder(defaultLabel string) (*Decoder, error) {
	if defaultLabel == "" {
		return &Decoder{}, nil
	}
	switch found := Lookup(defaultLabel); found {
	case nil:
		return nil, fmt.Errorf("%q is not a known encoding; give a name such as windows-1252, shift_jis or utf-16le", defaultLabel)
	case unicode.UTF8:
		return &Decoder{}, nil
	default:
		return &Decoder{defaultEncoding: found}, nil
	}
}

// Default returns the encoding of text that declares none. It is nil for UTF-8.
func (d *Decoder) Default() encoding.Encoding { return d.defaultEncoding }

// Decode converts content to UTF-8 from the charset named label, or from the default if label is empty or unknown.
// An invalid byte becomes U+FFFD.
func (d *Decoder) Decode(content []byte, label string) string {
	if label == "" {
		return d.decodeUndeclared(content)
	}
	var text string
	isValid, problem := false, invalidDeclaredProblem
	if strings.EqualFold(label, "utf-7") || strings.EqualFold(label, "unicode-1-1-utf-7") {
		text, isValid = decodeUTF7(content)
	} else if declared := Lookup(label); declared != nil {
		text, isValid = convertToUTF8(content, declared)
	} else if bytes.Contains(content, []byte("\x1b$")) {
		// An ISO 2022 variant without a decoder, which is valid but meaningless in every default encoding.
		text, _ = convertToUTF8(content, nil)
		problem = unsupportedProblem
	} else {
		return d.decodeUndeclared(content)
	}
	if !isValid {
		d.Report(problem)
	}
	return text
}

func (d *Decoder) decodeUndeclared(content []byte) string {
	text, isValid := convertToUTF8(content, d.defaultEncoding)
	switch {
	case d.defaultEncoding != nil && utf8.Valid(content) && utf8.RuneCount(content) < len(content):
		d.Report(overriddenProblem)
	case !isValid && d.defaultEncoding != nil:
		d.Report(invalidDefaultProblem)
	case !isValid:
		d.Report(undeclaredProblem)
	}
	return text
}

// convertToUTF8 treats a nil source as UTF-8.
func convertToUTF8(content []byte, source encoding.Encoding) (text string, isValid bool) {
	if source == nil || source == unicode.UTF8 {
		if utf8.Valid(content) {
			return string(content), true
		}
		source = unicode.UTF8
	}
	decoded, err := source.NewDecoder().Bytes(content)
	return string(decoded), err == nil && !bytes.Contains(decoded, []byte("\ufffd"))
}

// Report records a reason why some text of the current document was lost.
func (d *Decoder) Report(problem string) {
	if !slices.Contains(d.pending, problem) {
		d.pending = append(d.pending, problem)
	}
}

// EndDocument attributes the problems since the previous call to the document called name.
func (d *Decoder) EndDocument(name string) {
	for _, problem := range d.pending {
		list := d.documents[problem]
		list.count++
		if list.count <= maxNamedDocuments {
			list.firstNames = append(list.firstNames, fmt.Sprintf("%.200s", name))
		}
		if d.documents == nil {
			d.documents = map[string]documentList{}
		}
		d.documents[problem] = list
	}
	d.pending = d.pending[:0]
}

// Warnings returns one line for each problem, with the names of the first documents that had it.
func (d *Decoder) Warnings() (warnings []string) {
	for _, problem := range slices.Sorted(maps.Keys(d.documents)) {
		list := d.documents[problem]
		names := strings.Join(list.firstNames, ", ")
		if list.count > maxNamedDocuments {
			names += fmt.Sprintf(" and %d more", list.count-maxNamedDocuments)
		}
		warnings = append(warnings, names+": "+problem)
	}
	return warnings
}
