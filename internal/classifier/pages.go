package classifier

import (
	"fmt"
	"slices"

	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// PageSet is the pages that a task covers. A page is an index into Docs and URLs, which are ordered by id.
type PageSet struct {
	Docs []int64
	URLs []string

	addresses *index.Addresses
	// indexes maps a page of addresses to its index in Docs, or to -1. It is nil if the set has all pages.
	indexes []int32
	// isNeighbourhood is set if addresses reads pages on demand, in which case indexes is unused.
	isNeighbourhood bool
}

// NewPageSet returns the pages of addresses whose URL is in the column url of amongTable, or all of them if amongTable is "".
func NewPageSet(db *schema.DB, addresses *index.Addresses, amongTable string) (*PageSet, error) {
	allPages := &PageSet{Docs: addresses.Docs, URLs: addresses.URLs, addresses: addresses}
	if amongTable == "" {
		return allPages, nil
	}
	isListed, err := allPages.MatchTable(db, amongTable)
	subset := &PageSet{addresses: addresses, indexes: slices.Repeat([]int32{-1}, len(isListed))}
	for page := range isListed {
		if isListed[page] {
			subset.indexes[page] = int32(len(subset.Docs))
			subset.Docs, subset.URLs = append(subset.Docs, addresses.Docs[page]), append(subset.URLs, addresses.URLs[page])
		}
	}
	return subset, err
}

// Find returns the page of s that url resolves to.
func (s *PageSet) Find(url string) (int32, bool) {
	page, found := s.addresses.Find(url)
	if !found {
		return 0, false
	}
	return s.convertIndex(page)
}

// Err returns the first error of reading a page for Find.
func (s *PageSet) Err() error { return s.addresses.Err() }

// convertIndex converts a page of s.addresses to a page of s.
func (s *PageSet) convertIndex(page int32) (_ int32, isInSet bool) {
	if s.isNeighbourhood {
		i, isInSet := slices.BinarySearch(s.Docs, s.addresses.Docs[page])
		return int32(i), isInSet
	}
	if s.indexes == nil {
		return page, true
	}
	return s.indexes[page], s.indexes[page] >= 0
}

// MatchTable returns, for each page of s, whether its URL is in the column url of table.
func (s *PageSet) MatchTable(db *schema.DB, table string) ([]bool, error) {
	isListed := make([]bool, len(s.Docs))
	err := host.Query(db.Conn, "SELECT url FROM "+host.QuoteIdentifier(db.Schema, table), nil, func(row []value.Value) error {
		if page, found := s.Find(row[0].String()); found {
			isListed[page] = true
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("among must name a table or view with a column url: %w", err)
	}
	return isListed, nil
}

// LoadPageSet is NewPageSet for a database whose index may be out of date. It does not write.
func LoadPageSet(db *schema.DB, amongTable string) (*PageSet, error) {
	addresses, err := index.LoadCurrentAddresses(db)
	if err != nil {
		return nil, err
	}
	return NewPageSet(db, addresses, amongTable)
}
