package page

// maxMergeWords is, for each boundary, the maximum word count of two adjacent segments that merge into one block.
var maxMergeWords = [...]int{item: 8, paragraph: 3, section: -1}

// bytesPerWord estimates the word count of text in a script that has no spaces.
const bytesPerWord = 12

// segment is the text between two block-level tags.
type segment struct {
	start, wordCount int
	// boundary is the strongest boundary between this segment and the previous one.
	boundary     boundary
	isNavigation bool
}

// layout accumulates visible text in segments, and merges the segments into blocks.
type layout struct {
	text     []byte
	segments []segment
	pending  boundary
	// isInNavigation applies to the segments that start from now on.
	isInNavigation bool
	// headlineSegment is the index of the segment that starts Page.HeadlineBlock. hasHeadline is set if that is an h1 element.
	headlineSegment int
	hasHeadline     bool
}

func (l *layout) reset() { *l = layout{text: l.text[:0], segments: l.segments[:0], pending: section} }

func (l *layout) addBoundary(b boundary) { l.pending = max(l.pending, b) }

// markHeadline records that an h1 element, or if isHeading is false a main element, starts at the next segment.
func (l *layout) markHeadline(isHeading bool) {
	if !l.hasHeadline && !l.isInNavigation {
		l.headlineSegment, l.hasHeadline = len(l.segments), isHeading
	}
}

// flushBoundary applies the pending boundary, and returns the index of the segment that receives the next content.
func (l *layout) flushBoundary() int {
	separator := byte(' ')
	if l.pending > word {
		separator = '\n'
	}
	if l.pending > inline && len(l.text) > 0 && !isSpace(l.text[len(l.text)-1]) {
		l.text = append(l.text, separator)
	}
	if l.pending > word {
		l.segments = append(l.segments, segment{start: len(l.text), wordCount: 1, boundary: l.pending, isNavigation: l.isInNavigation})
	}
	l.pending = inline
	return len(l.segments) - 1
}

// writeText appends text with its white space collapsed.
func (l *layout) writeText(text []byte) {
	start, end := 0, len(text)
	for start < end && isSpace(text[start]) {
		start++
	}
	for start < end && isSpace(text[end-1]) {
		end--
	}
	if start > 0 {
		l.addBoundary(word)
	}
	if start < end {
		l.writeWords(text[start:end])
	}
	if end < len(text) {
		l.addBoundary(word)
	}
}

func (l *layout) writeWords(text []byte) {
	afterSpace := l.pending == word
	current := &l.segments[l.flushBoundary()]
	if afterSpace {
		current.wordCount++
	}
	offset := len(l.text)
	l.text = append(l.text, text...)
	out, gaps, previous := l.text, 0, 0
	for _, b := range text {
		// Branch-free: a run of white space overwrites one position.
		space := int(spaces[b])
		out[offset] = collapsed[b]
		offset += 1 - space&previous
		gaps += space &^ previous
		previous = space
	}
	l.text = out[:offset]
	current.wordCount += gaps
}

// spaces is 1 for white space and control characters, which collapsed maps to a space.
var spaces, collapsed = func() (spaces, collapsed [256]byte) {
	for b := range collapsed {
		collapsed[b] = max(byte(b), ' ')
		if isSpace(byte(b)) {
			spaces[b] = 1
		}
	}
	return spaces, collapsed
}()

func isSpace(b byte) bool { return b <= ' ' }

// finish sets the text and the blocks of page, and converts each Link.Block from a segment index to a block index.
func (l *layout) finish(page *Page) {
	page.Text = string(l.text)
	page.Blocks = make([]string, 0, len(l.segments))
	blockIndexes := make([]int, len(l.segments))
	start, previous := 0, 0
	for i, current := range l.segments {
		end := len(page.Text)
		if i+1 < len(l.segments) {
			end = l.segments[i+1].start
		}
		wordCount := max(current.wordCount, (end-current.start)/bytesPerWord)
		if max(previous, wordCount) > maxMergeWords[current.boundary] {
			start = current.start
			page.Blocks, page.IsNavigation = append(page.Blocks, ""), append(page.IsNavigation, current.isNavigation)
		}
		if end > start && isSpace(page.Text[end-1]) {
			end--
		}
		blockIndexes[i], previous = len(page.Blocks)-1, wordCount
		page.Blocks[blockIndexes[i]] = page.Text[start:end]
	}
	if l.headlineSegment < len(blockIndexes) {
		page.HeadlineBlock = blockIndexes[l.headlineSegment]
	}
	for i := range page.Links {
		page.Links[i].Block = blockIndexes[page.Links[i].Block]
	}
}
