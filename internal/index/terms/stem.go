package terms

import (
	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// Stem returns the English Snowball stem of term. It is slow, so apply it once per distinct term.
func Stem(term string) string {
	word := snowballstem.NewEnv(term)
	english.Stem(word)
	return word.Current()
}
