package identity

import (
	"encoding/binary"
	"hash/crc32"
	"unsafe"

	"github.com/probrel/probrel/internal/index/page"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// The thresholds on the Dice coefficient of the distinct terms of two texts.
const (
	// minSimilarity separates an edit of a page from other content.
	minSimilarity = 0.6
	// minDuplicateSimilarity is the stricter threshold for pages of different sources.
	minDuplicateSimilarity = 0.9
)

// Content is the columns of a page that a model reads. An empty field is NULL.
type Content struct{ Title, HTML, Text string }

// NewContent returns the content of p.
func NewContent(p record.Page) Content {
	return Content{Title: p.Value("title").String(), HTML: p.Value("html").String(), Text: p.Value("text").String()}
}

// ReadContent returns the content of the stored page url, and whether that page exists.
func ReadContent(db *schema.DB, url string) (content Content, exists bool, err error) {
	row, err := db.QueryRow("SELECT title, html, text FROM {document} WHERE url = ?", value.Text(url))
	if err != nil || row == nil {
		return Content{}, false, err
	}
	return Content{Title: row[0].String(), HTML: row[1].String(), Text: row[2].String()}, true, nil
}

// HasBody reports whether c has HTML or text.
func (c Content) HasBody() bool { return c.HTML != "" || c.Text != "" }

// IsRefresh reports whether c has an immediate meta refresh. Format 1 stored such a redirect as a page.
func (c Content) IsRefresh() bool {
	href, _ := page.FindRefresh(c.HTML)
	return href != ""
}

// IsSimilar reports whether the bodies of c and other are versions of one text.
func (c Content) IsSimilar(other Content) bool {
	if c.HTML != "" && c.HTML == other.HTML && (c.Text == "" || other.Text == "") {
		return true
	}
	return compareTexts(c.extractText(), other.extractText()) >= minSimilarity
}

// compareFields reports whether the fields that both c and other have are near duplicates, and whether there are any.
// If one has only HTML and the other only text, the text may be an extract of the HTML.
func (c Content) compareFields(other Content) (isMatch, isComparable bool) {
	if c.HasBody() && other.HasBody() && (c.HTML == "" || other.HTML == "") && (c.Text == "" || other.Text == "") {
		sharedCount, firstCount, secondCount := countTerms(c.Title+"\n"+c.extractText(), other.Title+"\n"+other.extractText())
		return float64(sharedCount) >= minSimilarity*float64(min(firstCount, secondCount)), true
	}
	if c.Title == "" || other.Title == "" {
		c.Title, other.Title = "", ""
	}
	if c.HTML == "" || other.HTML == "" {
		c.HTML, other.HTML = "", ""
	}
	if c.Text == "" || other.Text == "" {
		c.Text, other.Text = "", ""
	}
	isMatch = c == other || compareTexts(c.Title+"\n"+c.extractText(), other.Title+"\n"+other.extractText()) >= minDuplicateSimilarity
	return isMatch, c != Content{}
}

// extractText returns the body as the indexer reads it.
func (c Content) extractText() string {
	if c.Text != "" {
		return c.Text
	}
	parsed := page.Parse(c.HTML)
	return parsed.Title + "\n" + parsed.Text
}

// compareTexts returns the Dice coefficient of the distinct terms of first and second.
func compareTexts(first, second string) float64 {
	if first == second {
		return 1
	}
	return computeDice(countTerms(first, second))
}

// countTerms returns the number of distinct terms in both texts, in first and in second.
func countTerms(first, second string) (sharedCount, firstCount, secondCount int) {
	var counter terms.Counter
	firstCounts, secondCounts := counter.Count(first).Counts, counter.Count(second).Counts
	terms.Sort(firstCounts)
	terms.Sort(secondCounts)
	return countSharedTerms(firstCounts, secondCounts), len(firstCounts), len(secondCounts)
}

// computeDice returns the Dice coefficient of two sets, which is 0 if both are empty.
func computeDice(sharedCount, firstCount, secondCount int) float64 {
	return 2 * float64(sharedCount) / float64(max(1, firstCount+secondCount))
}

// countSharedTerms returns the number of terms in both of two sorted lists.
func countSharedTerms(first, second []terms.Count) (sharedCount int) {
	for i, j := 0, 0; i < len(first) && j < len(second); {
		switch {
		case first[i].Term < second[j].Term:
			i++
		case first[i].Term > second[j].Term:
			j++
		default:
			sharedCount, i, j = sharedCount+1, i+1, j+1
		}
	}
	return sharedCount
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// digest is a checksum that is stored in the database. It concatenates CRC-32 and CRC-32C, which are both hardware-accelerated.
type digest struct{ ieee, castagnoli uint32 }

func (d *digest) addText(text string) {
	var length [8]byte
	binary.LittleEndian.PutUint64(length[:], uint64(len(text)))
	for _, bytes := range [][]byte{length[:], unsafe.Slice(unsafe.StringData(text), len(text))} {
		d.ieee, d.castagnoli = crc32.Update(d.ieee, crc32.IEEETable, bytes), crc32.Update(d.castagnoli, castagnoli, bytes)
	}
}

// toInt returns 56 bits of d, which fill eight bytes as a varint.
func (d *digest) toInt() int64 { return int64(d.ieee>>8)<<32 | int64(d.castagnoli) }

func (c Content) computeDigest() int64 {
	var d digest
	for _, text := range [...]string{c.Title, c.HTML, c.Text} {
		d.addText(text)
	}
	return d.toInt()
}

// computeDigests returns the digest of the content of p, and the digest of all its values and of its key without
// a row number. The latter has 21 bits, because it only distinguishes
// rows with equal text, and copies of a message in different mail folders.
func computeDigests(p record.Page) digests {
	var d digest
	stem, _ := splitNumber(p.URL)
	d.addText(stem)
	for _, v := range p.Values {
		d.addText(v.String())
	}
	return digests{content: NewContent(p).computeDigest(), record: int64(d.castagnoli >> 11)}
}
