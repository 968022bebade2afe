package jsonfile

import (
	"bytes"
	"encoding/json/jsontext"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/table"
)

const (
	// outlineBytes is the length of the prefix in which a wrapper is recognized.
	outlineBytes = 1 << 20
	// maxWrapperDepth limits the objects around a list of rows.
	maxWrapperDepth = 3
)

// Keys, as table.FoldName returns them.
var (
	// listKeys are where APIs usually put their rows.
	listKeys = strings.Fields("data results items pages records rows documents docs hits entries value")
	// contentKeys and identityKeys indicate that an object is itself a row.
	contentKeys  = strings.Fields("text html rawhtml markdown content body label labels")
	identityKeys = strings.Fields("id url title")
	// responseKeys indicate that an object is an API response.
	responseKeys = strings.Fields("success next creditsused")
)

// outline is the structure of the first object of a file, as far as its prefix shows it.
type outline struct {
	keys []string
	// listPaths lead to the arrays of objects.
	listPaths     [][]string
	hasDataObject bool
}

// findRowsPath returns the keys that lead from a wrapper object to its rows, or nil if head does not start with a wrapper.
// A list that is the root of a nested path in pathsByRoot is a column, unless it has one of listKeys.
func findRowsPath(head []byte, pathsByRoot map[string][]string) []string {
	decoder := newDecoder(bytes.NewReader(head))
	if decoder.PeekKind() != '{' {
		return nil
	}
	var first outline
	isComplete := first.scanObject(decoder, nil)
	hasKey := func(candidates []string) bool {
		return slices.ContainsFunc(first.keys, func(key string) bool { return slices.Contains(candidates, key) })
	}
	// A file of several objects has one row in each, unless they are the pages of an API response.
	isOnlyValue := !isComplete || decoder.PeekKind() == 0
	if hasKey(contentKeys) || !isOnlyValue && !hasKey(responseKeys) && len(first.keys) > 1 {
		return nil
	}
	for _, path := range first.listPaths {
		if slices.Contains(listKeys, table.FoldName(path[len(path)-1])) {
			return path
		}
	}
	switch {
	case first.hasDataObject && hasKey(responseKeys):
		return []string{"data"}
	case isOnlyValue && len(first.listPaths) == 1 && !hasKey(identityKeys) && pathsByRoot[table.FoldName(first.listPaths[0][0])] == nil:
		return first.listPaths[0]
	default:
		return nil
	}
}

// scanObject consumes the object at path, and reports false if the input ends or is malformed within it.
func (o *outline) scanObject(decoder *jsontext.Decoder, path []string) bool {
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() == '"' {
		token, tokenErr := decoder.ReadToken()
		if tokenErr != nil {
			return false
		}
		memberPath := append(slices.Clip(path), token.String())
		if path == nil {
			o.keys = append(o.keys, table.FoldName(memberPath[0]))
		}
		switch kind := decoder.PeekKind(); {
		case kind == '{' && len(memberPath) < maxWrapperDepth:
			o.hasDataObject = o.hasDataObject || path == nil && memberPath[0] == "data"
			if !o.scanObject(decoder, memberPath) {
				return false
			}
		case kind == '[':
			err = o.scanArray(decoder, memberPath)
		default:
			err = decoder.SkipValue()
		}
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return err == nil
}

func (o *outline) scanArray(decoder *jsontext.Decoder, path []string) error {
	_, err := decoder.ReadToken()
	if err == nil && decoder.PeekKind() == '{' {
		o.listPaths = append(o.listPaths, path)
	}
	for err == nil && decoder.PeekKind() != ']' {
		err = decoder.SkipValue()
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return err
}
