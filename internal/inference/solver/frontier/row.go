package frontier

import "math/bits"

// An atom occupies one slot, a bit of each mask, while it is on the frontier.
const (
	slotCount      = 32
	recursiveSlots = 16 // the lowest slots
	lanes          = 0x0001_0001_0001_0001
	laneMask       = 1<<recursiveSlots - 1
)

// row is one state of a frontier. A true atom is an assumption until it is derived.
type row struct {
	truth, derived uint32
	// from maps each recursive slot to the underived atoms that would each derive it. It is transitively closed.
	from relation
}

// equals is faster than ==, which calls the runtime.
func (r *row) equals(s *row) bool {
	return r.truth == s.truth && r.derived == s.derived && r.from.w0 == s.from.w0 && r.from.w1 == s.from.w1 &&
		r.from.w2 == s.from.w2 && r.from.w3 == s.from.w3
}

func (r *row) hash() uint64 {
	const a, b, c = 0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9, 0x94d049bb133111eb
	h := (uint64(r.truth)<<32|uint64(r.derived))*a ^ bits.RotateLeft64(r.from.w0*b, 31) ^
		bits.RotateLeft64(r.from.w1*c, 17) ^ bits.RotateLeft64(r.from.w2*a, 43) ^ bits.RotateLeft64(r.from.w3*b, 7)
	return (h ^ h>>32) * c
}

// joinMasks classifies the slots of one join.
type joinMasks struct {
	shared       uint32 // on both sides
	fullyDefined uint32 // no rule outside derives it
	unread       uint32 // no rule outside reads it
	open         uint32 // stays on the frontier
}

// combine joins the rows a and b, which have equal shared truth values, into r. It returns false if a true atom can no
// longer be derived.
func (j *joinMasks) combine(r, a, b *row) bool {
	r.truth, r.derived = a.truth|b.truth, a.derived|b.derived
	pending := uint32(0)
	r.from = a.from.union(b.from)
	if r.from.getAllSources() != 0 {
		pending = j.propagate(r)
	}
	if r.truth&j.fullyDefined&^(r.derived|pending) != 0 {
		return false
	}
	r.truth, r.derived = r.truth&j.open, r.derived&j.open
	return true
}

// propagate computes the transitive closure of r.from and removes the entries that cannot affect later joins, so that
// equivalent states have equal rows. It returns the atoms whose derivation is pending on another atom.
func (j *joinMasks) propagate(r *row) uint32 {
	from := r.from
	// Each side is already closed, so Warshall's algorithm needs only the shared atoms as pivots.
	for pivots := j.shared & from.getAllSources(); pivots != 0; pivots &= pivots - 1 {
		pivot := uint(bits.TrailingZeros32(pivots)) & (recursiveSlots - 1)
		from = from.addSourcesViaPivot(pivot, from.getSources(pivot))
	}
	r.derived |= from.filterSources(r.derived).getTargets()
	from = from.filterSources(^j.fullyDefined).subtract(expandLanes(r.derived)).subtract(diagonal)
	pending := from.getTargets()
	// A pending atom that no atom depends on, now or later, is derived whenever all the others are.
	redundant := pending & j.unread &^ from.getAllSources()
	r.derived, r.from = r.derived|redundant, from.subtract(expandLanes(redundant))
	return pending
}
