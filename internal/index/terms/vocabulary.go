package terms

import (
	"hash/maphash"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/probrel/probrel/internal/memory"
)

// Vocabulary assigns consecutive ids to terms in order of first occurrence. The zero value is ready to use. Lookup and
// Terms are read-only; the other methods require exclusive access.
//
// It is an open-addressing hash table instead of a map, because most terms fit in twelve bytes and are then found by
// comparing integers.
type Vocabulary struct {
	terms []string
	pool  memory.Pool
	slots []slot
	shift uint
	// keyCount is the number of occupied slots.
	keyCount int
	// partial is nil unless some elements of terms are not loaded, and not in slots.
	partial *partialState
}

// slot is empty while its head is zero. It has the fields of a termKey, which would be padded.
type slot struct {
	head     uint64
	tail, id uint32
}

// termKey is the first eight and the next four bytes of a term that fits, and otherwise a hash with hashedKeyTag.
type termKey struct {
	head uint64
	tail uint32
}

const maxPackedBytes = 12

// The hash is randomized so that a crafted page cannot cause collisions. No result depends on it.
var (
	seed       = maphash.MakeSeed()
	multiplier = rand.Uint64() | 1
)

// hashedKeyTag marks a key that is a hash of its term instead of its bytes. The byte 0xff does not occur in UTF-8.
const hashedKeyTag = 0xff << 56

func encodeKey(term []byte) termKey {
	if last := len(term) - 1; last < 0 || last >= maxPackedBytes || term[0] == 0 || term[last] == 0 {
		return termKey{head: maphash.Bytes(seed, term) | hashedKeyTag}
	}
	var key termKey
	for i, b := range term {
		// A shift by the width or more gives 0.
		key.head, key.tail = key.head|uint64(b)<<(8*uint(i)), key.tail|uint32(b)<<(8*uint(i-8))
	}
	return key
}

// NewVocabulary returns a Vocabulary whose ids are the indexes of terms, and retains the slice. It returns false if it finds a duplicate.
func NewVocabulary(terms []string) (*Vocabulary, bool) {
	v := &Vocabulary{terms: terms}
	return v, v.indexAllTerms()
}

// indexAllTerms rebuilds the hash table. It returns false if a term is a duplicate.
func (v *Vocabulary) indexAllTerms() (isDistinct bool) {
	v.resetSlots(v.Len())
	isDistinct = true
	for id, term := range v.Terms() {
		isDistinct = v.indexTerm(id, encodeKey([]byte(term))) && isDistinct
	}
	v.partial = nil
	return isDistinct
}

// resetSlots replaces the hash table by an empty one for termCount terms.
func (v *Vocabulary) resetSlots(termCount int) {
	v.slots, v.keyCount = nil, 0
	v.resize(1 << bits.Len(uint(2*termCount+63)))
}

// indexTerm adds v.terms[id], which has key, to the hash table. It returns false if that had the term.
func (v *Vocabulary) indexTerm(id int, key termKey) (isNew bool) {
	s := v.find(key, []byte(v.terms[id]))
	isNew = s.head == 0
	if isNew {
		v.keyCount++
	}
	*s = slot{key.head, key.tail, uint32(id)}
	return isNew
}

func (v *Vocabulary) containsKey(key termKey, term []byte) bool {
	return len(v.slots) > 0 && v.find(key, term).head != 0
}

// Len returns the number of terms.
func (v *Vocabulary) Len() int { return len(v.terms) }

// Terms returns the terms, indexed by id. Later additions do not modify the result.
func (v *Vocabulary) Terms() []string {
	for id := 0; v.partial != nil && id < len(v.terms); id++ {
		v.Term(id)
	}
	return v.terms[:len(v.terms):len(v.terms)]
}

// Lookup returns a term's id, if it has one.
func (v *Vocabulary) Lookup(term []byte) (id uint32, found bool) {
	if len(v.slots) == 0 {
		return 0, false
	}
	s := v.find(encodeKey(term), term)
	return s.id, s.head != 0
}

// Add returns the id of term, and assigns the next id if term is new. term may be any string.
func (v *Vocabulary) Add(term string) uint32 { return v.add([]byte(term)) }

func (v *Vocabulary) add(term []byte) uint32 {
	v.reserveSlot()
	key := encodeKey(term)
	s := v.find(key, term)
	if s.head == 0 && v.partial != nil && !v.partial.expected.containsKey(key, term) {
		v.indexAllTerms()
		s = v.find(key, term)
	}
	if s.head == 0 {
		*s = slot{key.head, key.tail, uint32(len(v.terms))}
		v.keyCount++
		v.terms = append(v.terms, v.pool.Clone(string(term)))
	}
	return s.id
}

func (v *Vocabulary) reserveSlot() {
	if 2*v.keyCount >= len(v.slots) {
		v.resize(max(64, 2*len(v.slots)))
	}
}

// find returns the slot that contains term, or the empty slot for it.
func (v *Vocabulary) find(key termKey, term []byte) *slot {
	for i := v.computeBucket(key); ; i = (i + 1) & (len(v.slots) - 1) {
		s := &v.slots[i]
		if s.head == 0 || s.head == key.head && s.tail == key.tail && (key.head < hashedKeyTag || v.terms[s.id] == string(term)) {
			return s
		}
	}
}

// findPacked is find for a key that is not a hash, from its bucket on. It is small enough to be inlined.
func (v *Vocabulary) findPacked(key termKey, bucket int) *slot {
	for ; ; bucket = (bucket + 1) & (len(v.slots) - 1) {
		if s := &v.slots[bucket]; (s.head^key.head)|uint64(s.tail^key.tail) == 0 || s.head == 0 {
			return s
		}
	}
}

func (v *Vocabulary) computeBucket(key termKey) int {
	const golden = 0x9e3779b97f4a7c15
	high, low := bits.Mul64(key.head+uint64(key.tail)*multiplier, multiplier)
	return int((high ^ low) * golden >> (v.shift & 63))
}

func (v *Vocabulary) resize(slots int) {
	old := v.slots
	v.slots = make([]slot, slots)
	v.shift = uint(bits.LeadingZeros64(uint64(len(v.slots) - 1)))
	for _, s := range old {
		if s.head == 0 {
			continue
		}
		i := v.computeBucket(termKey{s.head, s.tail})
		for v.slots[i].head != 0 {
			i = (i + 1) & (len(v.slots) - 1)
		}
		v.slots[i] = s
	}
}

// AddBag adds the terms of bag, without consuming it.
func (v *Vocabulary) AddBag(bag Bag) {
	for _, count := range bag.Counts {
		v.Add(bag.terms[count.Term])
	}
}

// Intern returns the counts of bag with the ids of v, sorted by id, and adds missing terms to v. It consumes bag, whose
// Counter may be in use concurrently. Interning the same texts in the same order assigns the same ids, whichever
// Counter counted each text.
func (v *Vocabulary) Intern(bag Bag) []Count {
	if len(bag.Counts) == 0 {
		return nil
	}
	ids := v.getIDMap(bag)
	for i, count := range bag.Counts {
		if ids[count.Term] == 0 {
			ids[count.Term] = v.Add(bag.terms[count.Term]) + 1
		}
		bag.Counts[i].Term = ids[count.Term] - 1
	}
	Sort(bag.Counts)
	return bag.Counts
}

// LookupCounts is like Intern, but looks up each term as normalize returns it, and omits those that are not in v.
// The counts are unsorted and may repeat a term. The lookups are cached in the Counter of bag, which must not be used
// with another Vocabulary.
func (v *Vocabulary) LookupCounts(bag Bag, normalize func(string) string) []Count {
	return v.LookupOrReplace(bag, normalize, nil)
}

// LookupOrReplace is LookupCounts, but replaces each missing term by one of placeholders, unless that is nil.
func (v *Vocabulary) LookupOrReplace(bag Bag, normalize func(string) string, placeholders *Placeholders) []Count {
	const missingID = math.MaxUint32
	if len(bag.Counts) == 0 {
		return nil
	}
	ids, counts := v.getIDMap(bag), bag.Counts[:0]
	for _, count := range bag.Counts {
		if ids[count.Term] == 0 {
			ids[count.Term] = missingID
			if id, found := v.Lookup([]byte(normalize(bag.terms[count.Term]))); found {
				ids[count.Term] = id + 1
			}
		}
		if id := ids[count.Term]; id != missingID {
			counts = append(counts, Count{Term: id - 1, N: count.N})
		} else if placeholders != nil {
			counts = append(counts, Count{Term: placeholders.assignID(count.Term), N: count.N})
		}
	}
	return counts
}

func (v *Vocabulary) getIDMap(bag Bag) []uint32 {
	if bag.idMap.target != v {
		*bag.idMap = idMapping{target: v}
	}
	bag.idMap.ids = padWithZeros(bag.idMap.ids, len(bag.terms))
	return bag.idMap.ids
}

// padWithZeros pads numbers with zeros to at least the given length.
func padWithZeros(numbers []uint32, length int) []uint32 {
	return append(numbers, make([]uint32, max(0, length-len(numbers)))...)
}
