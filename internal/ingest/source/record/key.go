package record

import (
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// KeyKind is the origin of Page.URL, which determines how a later import identifies the page.
type KeyKind uint8

// The kinds of keys.
const (
	// AddressKey is a URL, or any value of a column that is named as a URL.
	AddressKey KeyKind = iota
	// IDKey is a value of any other key column, such as id.
	IDKey
	// PathKey is the path of an HTML file inside a directory or archive.
	PathKey
	// GeneratedKey is the position of a row or the location of a mail message. The content identifies such a page.
	GeneratedKey
)

// IsGlobalKey reports whether key is an absolute URL or a Message-ID, which has the same meaning in every source.
func IsGlobalKey(key string) bool {
	return strings.Contains(key, "://") || strings.HasPrefix(key, MessageScheme)
}

// HasLocalID reports whether the key of p is an id that another file may use for an unrelated page.
func (p Page) HasLocalID() bool {
	switch p.KeyKind {
	case IDKey:
		return !IsGlobalKey(p.URL)
	case AddressKey:
		return strings.Trim(p.URL, "0123456789") == ""
	default:
		return false
	}
}

// HasLocalKey reports whether the key of p is an id or a file path, which is unique only within its source.
func (p Page) HasLocalKey() bool {
	return p.HasLocalID() || p.KeyKind == PathKey && !IsGlobalKey(p.URL)
}

// Value returns the value of column, or NULL if p does not have that column.
func (p Page) Value(column string) value.Value {
	if index := slices.Index(p.Columns, column); index >= 0 {
		return p.Values[index]
	}
	return value.Value{}
}

// Size returns the total length in bytes of the text values of p.
func (p Page) Size() (size int) {
	for _, v := range p.Values {
		if v.Kind() == value.TextKind {
			size += len(v.String())
		}
	}
	return size
}
