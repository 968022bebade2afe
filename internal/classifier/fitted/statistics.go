package fitted

import (
	"cmp"
	"errors"
	"slices"

	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/index/packed"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// A statistic is a predicate of auto that depends on many pages, or that other pages read. classify stores them, so that a
// page's probabilities follow from its own text and links. A new rule of that kind needs an element in statistics.

// statisticKind orders the statistics: each kind is computed from the earlier ones.
type statisticKind int

const (
	// crawlWide values, such as the centroids, are part of the stored model.
	crawlWide statisticKind = iota
	// pageWeighting is a page's weight in those values, which is 0 for a later page.
	pageWeighting
	// neighbourInput and propagationInput values follow from a page's text. Its neighbours read the former directly.
	neighbourInput
	propagationInput
	// propagated values depend on all pages that are connected to a page.
	propagated
)

type statistic struct {
	name    string
	columns []columnType
	kind    statisticKind
}

// statistics starts with hasLinks, because capture reads its value to skip the statistics of links.
var statistics = []statistic{
	{hasLinks, nil, crawlWide},
	{"belief", []columnType{pageColumn, classColumn}, neighbourInput},
	{"near_belief", []columnType{pageColumn, classColumn}, propagated},
	{"mean_belief", []columnType{classColumn}, crawlWide},
	{"member", []columnType{pageColumn, classColumn}, pageWeighting},
	{"centroid", []columnType{labelColumn, termColumn, classColumn}, crawlWide},
	{"mean_page", []columnType{labelColumn, termColumn}, crawlWide},
	{"mean_squares", nil, crawlWide},
	{"centroid_dot_mean", []columnType{classColumn}, crawlWide},
	{"inverse_distance", []columnType{classColumn}, crawlWide},
	{"centroid_similarity", []columnType{pageColumn, classColumn}, propagationInput},
	{"near_similarity", []columnType{pageColumn, classColumn}, propagated},
	{wordCount, []columnType{pageColumn}, propagationInput},
	{"mean_size", []columnType{labelColumn}, crawlWide},
	{"near_size", []columnType{labelColumn, pageColumn}, propagated},
}

const hasLinks = "has_links"

// findStatistic returns the statistic name, or the zero value.
func findStatistic(name string) statistic {
	if i := slices.IndexFunc(statistics, func(s statistic) bool { return s.name == name }); i >= 0 {
		return statistics[i]
	}
	return statistic{}
}

func (s statistic) hasColumn(column columnType) bool { return slices.Contains(s.columns, column) }

func (s statistic) isVectorByTerm() bool { return s.hasColumn(termColumn) && !s.hasColumn(classColumn) }

// computeWidth returns the number of values of s for each page or term.
func (s statistic) computeWidth(classCount int) int {
	if s.hasColumn(classColumn) {
		return classCount
	}
	return 1
}

// statisticBlock is a block of a statistic. A statistic has at most one label column, which is the field if it has terms.
type statisticBlock struct {
	statistic
	labels []string
	// constants has the cells of a block with neither pages nor terms.
	constants []float64
}

// statisticsHeader describes the stored statistics. A page's row has a vector for each of blocks that has pages, and
// a term's record one for each that has its field.
type statisticsHeader struct {
	termIDVersion int64
	// fieldMask has a bit for each field that has stored idfs.
	fieldMask int64
	blocks    []statisticBlock
}

const headerChunk = -1

var errCorruptStatistics = errors.New("a model's stored statistics are corrupt; classify its task again")

func (h *statisticsHeader) hasLinks() bool {
	return slices.ContainsFunc(h.blocks, func(block statisticBlock) bool { return block.name == hasLinks })
}

func (h *statisticsHeader) pack() value.Value {
	var out packed.Writer
	out.WriteInt(h.termIDVersion)
	out.WriteInt(h.fieldMask)
	for _, block := range h.blocks {
		out.WriteText(block.name)
		for _, label := range block.labels {
			out.WriteText(label)
		}
		for _, x := range block.constants {
			out.WriteFloat(x)
		}
	}
	return out.Finish()
}

// readHeader returns nil if task has no statistics, or the index has renumbered their terms.
func readHeader(task model.Task) (*statisticsHeader, error) {
	if !task.DB.HasTable("probrel_statistic") {
		return nil, nil
	}
	data, err := task.DB.QueryValue("SELECT data FROM {probrel_statistic} WHERE task = ? AND chunk = ?", value.Text(task.Name), value.Int(headerChunk))
	if data.IsNull() {
		return nil, err
	}
	in := packed.Open(data)
	h := &statisticsHeader{termIDVersion: in.ReadInt(), fieldMask: in.ReadInt()}
	for in.HasMore() {
		block := statisticBlock{statistic: findStatistic(in.ReadText())}
		if block.name == "" {
			in.Fail()
		}
		if block.hasColumn(labelColumn) {
			block.labels = []string{in.ReadText()}
		}
		for i := 0; !block.hasColumn(pageColumn) && !block.hasColumn(termColumn) && i < block.computeWidth(len(task.Classes)); i++ {
			block.constants = append(block.constants, in.ReadFloat())
		}
		h.blocks = append(h.blocks, block)
	}
	if in.Err() != nil {
		return nil, errCorruptStatistics
	}
	version, err := index.ReadTermIDVersion(task.DB, task.Stem)
	if err != nil || version != h.termIDVersion {
		return nil, err
	}
	return h, nil
}

// HasStatistics reports whether the model of task can be applied to a result of index.Reader.Restrict.
func HasStatistics(task model.Task) (bool, error) {
	header, err := readHeader(task)
	return header != nil, err
}

// writeVector appends the entries of a vector of width cells. The indexes of a full vector are implicit.
func writeVector(out *packed.Writer, entries tensor.Vector, width int) {
	compareIndexes := func(a, b tensor.Entry) int { return cmp.Compare(a.Index, b.Index) }
	if len(entries) == width && !slices.IsSortedFunc(entries, compareIndexes) {
		entries = slices.SortedFunc(slices.Values(entries), compareIndexes)
	}
	out.WriteInt(int64(len(entries)))
	for _, entry := range entries {
		if len(entries) < width {
			out.WriteInt(int64(entry.Index))
		}
		out.WriteFloat32(entry.Value)
	}
}

// readVector returns the entries that writeVector wrote, in buffer.
func readVector(in *packed.Reader, buffer tensor.Vector, width int) tensor.Vector {
	entries, count := buffer[:0], in.ReadIntBelow(width+1)
	for i := range count {
		if count < width {
			i = in.ReadIntBelow(width)
		}
		entries = append(entries, tensor.Entry{Index: int32(i), Value: in.ReadFloat32()})
	}
	return entries
}
