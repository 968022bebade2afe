package executor

import (
	"cmp"

	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/symbol"
)

// symbols interns constants as the coordinates of a tensor.Bag.
// A term of the index has its term id as its symbol, so packed counts need no translation.
type symbols struct {
	symbol.Table
	reader      *index.Reader // or nil
	lookupCount int
	err         error // the first from reader or a Domain
	domains     map[*Domain]*domainSymbols
}

func (s *symbols) recordError(err error) { s.err = cmp.Or(s.err, err) }

// find returns the key of v, or symbol.NotFound.
func (s *symbols) find(v value.Value) int32 {
	key := s.Find(v)
	if key == symbol.NotFound && s.reader != nil && v.Kind() == value.TextKind {
		return s.findTerm(v.String())
	}
	return key
}

func (s *symbols) intern(v value.Value) int32 {
	if s.reader != nil && v.Kind() == value.TextKind {
		if key := s.find(v); key != symbol.NotFound {
			return key
		}
	}
	return s.Intern(v)
}

// internReals returns the symbol of the REAL getValue(i) for each i below count.
func (s *symbols) internReals(count int, getValue func(i int) float64) []int32 {
	axis, previous := make([]int32, count), 0.0
	for i := range axis {
		if x := getValue(i); i == 0 || x != previous {
			axis[i], previous = s.Intern(value.Real(x)), x
		} else {
			axis[i] = axis[i-1]
		}
	}
	return axis
}

// maxSingleLookups is the number of terms above which loading the vocabulary is cheaper than looking each one up.
const maxSingleLookups = 200

func (s *symbols) findTerm(text string) int32 {
	s.lookupCount++
	if s.lookupCount <= maxSingleLookups {
		id, postings, err := s.reader.ReadPostings(text)
		s.recordError(err)
		if len(postings) == 0 {
			return symbol.NotFound
		}
		s.Assign(value.Text(text), id)
		return id
	}
	vocabulary, err := s.reader.Vocabulary()
	s.recordError(err)
	if err == nil {
		if id, found := vocabulary.Lookup([]byte(text)); found {
			return int32(id)
		}
	}
	return symbol.NotFound
}

func (s *symbols) getValue(coordinate int32) value.Value {
	if coordinate >= s.FirstKey {
		return s.Value(coordinate)
	}
	text, err := s.reader.ReadTermText(coordinate)
	s.recordError(err)
	return value.Text(text)
}
