package terms

import "strconv"

// placeholderCount is the number of unknown terms that one page can have before they share placeholders.
const placeholderCount = 2048

// Placeholders is a range of ids of a Vocabulary that stand for the unknown terms of one page at a time.
type Placeholders struct {
	firstID uint32
	// idByTerm is keyed by the ids of a Counter.
	idByTerm map[uint32]uint32
}

// NewPlaceholders adds to v terms that no text contains.
func NewPlaceholders(v *Vocabulary) *Placeholders {
	p := &Placeholders{firstID: uint32(v.Len()), idByTerm: map[uint32]uint32{}}
	for i := 0; v.Len() < int(p.firstID)+placeholderCount; i++ {
		v.Add("\x00" + strconv.Itoa(i))
	}
	return p
}

// Reset releases all placeholders for the next page. It does nothing if p is nil.
func (p *Placeholders) Reset() {
	if p != nil {
		clear(p.idByTerm)
	}
}

func (p *Placeholders) assignID(term uint32) uint32 {
	id, isAssigned := p.idByTerm[term]
	if !isAssigned {
		id = p.firstID + uint32(len(p.idByTerm)%placeholderCount)
		p.idByTerm[term] = id
	}
	return id
}
