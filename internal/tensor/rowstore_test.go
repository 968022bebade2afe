package tensor

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPackedRowsRetainIndexesAndThirteenBits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	generators := map[string]struct {
		newValue  func() float64
		tolerance float64
	}{
		"counts":     {func() float64 { return float64(1 + random.IntN(1<<random.IntN(14))) }, 0},
		"weights":    {func() float64 { return math.Exp2(-15 * random.Float64()) }, 1.0 / 8192},
		"any range":  {func() float64 { return math.Exp2(277*random.Float64() - 149.5) }, 1.0 / 8192},
		"signed":     {func() float64 { return float64(random.IntN(3)-1) * 0.1 }, 0},
		"the limits": {func() float64 { return []float64{math.MaxFloat32, math.SmallestNonzeroFloat32}[random.IntN(2)] }, 0},
	}
	for name, generator := range generators {
		rows := make([]Vector, 600)
		for i := range rows {
			index := int32(1 << 20)
			for range random.IntN(20) {
				index += []int32{1, 65534, 65535, 65536, 1 << 24, -7}[random.IntN(6)]
				rows[i] = append(rows[i], Entry{index, float32(generator.newValue())})
			}
		}
		RowStore{rowCount: len(rows), packed: packRows(rows)}.ForEachRow(func(row int, actual Vector) {
			isClose := func(a, b Entry) bool {
				return a.Index == b.Index && math.Abs(float64(a.Value-b.Value)) <= generator.tolerance*math.Abs(float64(b.Value))
			}
			if !slices.EqualFunc(actual, rows[row], isClose) {
				t.Fatalf("%s: row %d = %v, expected %v", name, row, actual, rows[row])
			}
		})
	}
}

func TestRowStoreAllocatesRowsAtFirstEntry(t *testing.T) {
	row := Vector{{1, 2}}
	var appended RowStore
	appended.Append(make([]Vector, 2))
	replaced := appended
	if appended.single != nil || appended.RowSize(1) != 0 || appended.ToMatrix().Rows != 2 {
		t.Errorf("a store of 2 empty rows is %+v", appended)
	}
	appended.Append([]Vector{row})
	replaced.Replace(1, []Vector{row})
	if actual := appended.Gather([]int{1, 2}).Rows; !slices.EqualFunc(actual, []Vector{nil, row}, slices.Equal) {
		t.Errorf("rows 1 and 2 after Append are %v", actual)
	}
	if actual := replaced.Gather([]int{0, 1}).Rows; !slices.EqualFunc(actual, []Vector{nil, row}, slices.Equal) {
		t.Errorf("rows 0 and 1 after Replace are %v", actual)
	}
}

func TestRowStorePacksAboveLimit(t *testing.T) {
	longRow := make(Vector, MaxUnpackedEntries/8)
	for i := range longRow {
		longRow[i] = Entry{int32(i), 2}
	}
	store, shortRow := RowStore{Cols: len(longRow)}, Vector{{3, 1}, {5, 4}}
	store.Append(slices.Repeat([]Vector{longRow}, 8))
	if store.packed != nil {
		t.Errorf("a store of %d entries is packed", store.Size())
	}
	store.Append([]Vector{shortRow})
	store.Append([]Vector{nil})
	store.Replace(1, []Vector{shortRow, nil})
	if expected := 6*len(longRow) + 4; store.packed == nil || store.Size() != expected || store.RowCount() != 10 {
		t.Errorf("isPacked = %t with %d entries in %d rows, expected true with %d in 10", store.packed != nil, store.Size(), store.RowCount(), expected)
	}
	actual := store.SelectRows([]int{0, 8}).Gather([]int{0, 1, 8}).Rows
	if !slices.EqualFunc(actual, []Vector{longRow, nil, shortRow}, slices.Equal) {
		t.Errorf("the selected rows have %d, %d and %d entries, or a wrong one", len(actual[0]), len(actual[1]), len(actual[2]))
	}
}
