package ingest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// checkLabelKeys rejects a file of labels whose keys identify pages of an earlier import, and with a prefix also pages
// of this one. A file that has the prefix in any key uses the stored keys, and is not ambiguous.
func (im *importer) checkLabelKeys() error {
	if len(im.keyPrefixes) == 0 || im.pages.wasEmpty {
		return nil
	}
	keysByFile := im.labels.listKeysByFile()
	for _, prefix := range slices.Compact(slices.Sorted(slices.Values(im.keyPrefixes))) {
		for _, file := range slices.Sorted(maps.Keys(keysByFile)) {
			keys := keysByFile[file]
			if slices.ContainsFunc(keys, func(key string) bool { return strings.HasPrefix(key, prefix) }) {
				continue
			}
			if err := im.checkUnprefixedKeys(im.Paths[file], keys, prefix); err != nil {
				return err
			}
		}
	}
	return nil
}

func (im *importer) checkUnprefixedKeys(path string, keys []string, prefix string) error {
	for _, key := range keys {
		if !im.pages.states[prefix+key].isWritten {
			continue
		}
		state, err := im.pages.readState(key)
		if err != nil {
			return err
		}
		if state.isStored && !state.isWritten {
			return fmt.Errorf("%s: the key %.100q may identify a page of an earlier import, or %.200q of this one; "+
				"import the labels separately, with --key-prefix %s for the latter", path, key, prefix+key, prefix)
		}
	}
	return nil
}

// listKeysByFile returns the sorted keys that each file of this import has labelled.
func (w *labelWriter) listKeysByFile() map[int][]string {
	keysByFile := map[int][]string{}
	for _, variants := range w.variants {
		for _, variant := range variants {
			if variant.file != storedFileIndex {
				keysByFile[variant.file] = append(keysByFile[variant.file], variant.url)
			}
		}
	}
	for _, keys := range keysByFile {
		slices.Sort(keys)
	}
	return keysByFile
}
