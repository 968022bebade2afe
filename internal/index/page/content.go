package page

import "unicode/utf8"

// FindMainContent reports, for each of p.Blocks, whether it is main content: not navigation, and not before p.HeadlineBlock,
// where banners and undeclared menus are. A headline that follows most of the unlinked text is ignored.
func (p Page) FindMainContent() []bool {
	lengthBefore, totalLength := 0, 0
	for block, length := range p.MeasureUnlinkedText() {
		if p.IsNavigation[block] {
			continue
		}
		totalLength += length
		if block < p.HeadlineBlock {
			lengthBefore += length
		}
	}
	isMain := make([]bool, len(p.Blocks))
	for block := range isMain {
		isMain[block] = !p.IsNavigation[block] && (block >= p.HeadlineBlock || 2*lengthBefore > totalLength)
	}
	return isMain
}

// MeasureUnlinkedText returns, for each of p.Blocks, the number of its characters that are outside links.
func (p Page) MeasureUnlinkedText() []int {
	lengths := make([]int, len(p.Blocks))
	for block, text := range p.Blocks {
		lengths[block] = utf8.RuneCountInString(text)
	}
	for _, link := range p.Links {
		lengths[link.Block] = max(0, lengths[link.Block]-utf8.RuneCountInString(link.Anchor))
	}
	return lengths
}
