package terms

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

var examples = map[string]string{
	"":                            "",
	"Hello, WORLD! it's x_y 3.14": "hello world it s x y 3 14",
	"Straße STRASSE":              "strasse strasse",
	"café CAFE\u0301 cafe":        "café café cafe",
	"ΟΔΟΣ οδος":                   "οδοσ οδοσ",
	"İstanbul Привет":             "istanbul привет",
	"ﬁnal ＡＢＣ１ x²":                "final abc1 x2",
	"co\u00adop a\u200bb":         "coop a b",
	"a\u00a0b—c“d”😀e":             "a b c d e",
	"東京都 犬":                       "東京 京都 犬",
	"iPhoneケース2個":                 "iphone ケー ース 2 個",
	"ｶﾞｽ":                         "ガス",
	"한국어":                         "한국 국어",
	"น้ำดี":                       "น้ํา าดี",
	"हिन्दी भाषा":                 "हिन्दी भाषा",
	"bad\xffbyte\x00nul":          "bad byte nul",
	strings.Repeat("A", 200):      strings.Repeat("a", MaxBytes),
	"a" + strings.Repeat("é", 99): "a" + strings.Repeat("é", 31),
}

func TestSplit(t *testing.T) {
	for text, expected := range examples {
		if actual := strings.Join(Split(text), " "); actual != expected {
			t.Errorf("Split(%q) = %q, expected %q", text, actual, expected)
		}
	}
}

// FuzzFastPaths compares both ASCII fast paths with unicodeScanner.
func FuzzFastPaths(f *testing.F) {
	var everyByte []byte
	for b := range 256 {
		everyByte = append(everyByte, 'Q', byte(b), '7', ' ', byte(b), ' ')
	}
	f.Add(string(everyByte))
	for text := range examples {
		f.Add(text)
		f.Add(strings.Repeat(text+" Eightish nineteens ", 9))
	}
	f.Fuzz(func(t *testing.T, text string) {
		var expected []string
		new(unicodeScanner).scanTerms(text, func(term []byte) { expected = append(expected, string(term)) })
		if actual := Split(text); !slices.Equal(actual, expected) {
			t.Fatalf("the scanner returned %q, expected %q", actual, expected)
		}
		var counter Counter
		counter.Count(text) // Terms that are already in the vocabulary use a different code path.
		var actual []string
		for _, id := range counter.AppendIDs(nil, text) {
			actual = append(actual, counter.vocabulary.terms[id])
		}
		if !slices.Equal(actual, expected) {
			t.Fatalf("the counter returned %q, expected %q", actual, expected)
		}
		if i := slices.IndexFunc(actual, func(s string) bool { return s == "" || len(s) > MaxBytes || !utf8.ValidString(s) }); i >= 0 {
			t.Fatalf("%q is not a valid term", actual[i])
		}
	})
}

func TestInternedASCIITermsDoNotAllocate(t *testing.T) {
	text := strings.Repeat("The quick brown fox jumps over internationalisation. ", 20)
	var counter Counter
	ids := counter.AppendIDs(nil, text)
	if n := testing.AllocsPerRun(10, func() { ids = counter.AppendIDs(ids[:0], text) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestVocabularyDistinguishesAllStrings(t *testing.T) {
	words := []string{"", "\x00", "a", "a\x00", "\x00a", "1234567\xff", "12345678", "123456789"}
	for i := range 5000 {
		words = append(words, fmt.Sprint("w", i), fmt.Sprint("a longer word ", i))
	}
	var vocabulary Vocabulary
	for range 2 {
		for expected, word := range words {
			if id := vocabulary.Add(word); int(id) != expected {
				t.Fatalf("%q has id %d, expected %d", word, id, expected)
			}
		}
	}
	if id, found := vocabulary.Lookup([]byte("a")); id != 2 || !found {
		t.Errorf("a is %d, %v", id, found)
	}
	if _, found := vocabulary.Lookup([]byte("b")); found {
		t.Error("b was never added")
	}
}

func TestPartialVocabularyAssignsTheSameIDs(t *testing.T) {
	var expected Vocabulary
	expected.Add("b")
	expected.Add("new")
	chunks := [][]string{{"a", "b"}, {"a long stored term"}}
	vocabulary, _ := NewPartialVocabulary(3, 2, func(index int, terms []string) []string { return append(terms, chunks[index]...) }, &expected)
	if term := vocabulary.Term(0); term != "a" {
		t.Errorf("Term(0) = %q, expected a", term)
	}
	var ids []uint32
	for _, term := range []string{"b", "new", "new", "a long stored term", "new", "other", "a"} {
		ids = append(ids, vocabulary.Add(term))
	}
	if !slices.Equal(ids, []uint32{1, 3, 3, 2, 3, 4, 0}) {
		t.Errorf("ids = %v", ids)
	}
}

func TestIDsDoNotDependOnWhichCounterCounted(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var sequential, shared Vocabulary
	var one Counter
	var workers [3]Counter
	for range 100 {
		text := generateText(random, random.IntN(2000))
		expected := map[string]uint32{}
		for _, term := range Split(text) {
			expected[term]++
		}
		actual := shared.Intern(workers[random.IntN(len(workers))].Count(text))
		if !slices.Equal(actual, sequential.Intern(one.Count(text))) {
			t.Fatal("the ids differ")
		}
		if len(actual) != len(expected) || !slices.IsSortedFunc(actual, func(a, b Count) int { return cmp.Compare(a.Term, b.Term) }) {
			t.Fatalf("expected %d sorted counts, actual %v", len(expected), actual)
		}
		for _, count := range actual {
			if term := shared.Terms()[count.Term]; count.N != expected[term] {
				t.Fatalf("%s counted %d times, expected %d", term, count.N, expected[term])
			}
		}
	}
}

func TestStem(t *testing.T) {
	for term, expected := range map[string]string{"running": "run", "classes": "class", "generously": "generous", "東京": "東京"} {
		if actual := Stem(term); actual != expected {
			t.Errorf("Stem(%q) = %q, expected %q", term, actual, expected)
		}
	}
}

// generateText returns synthetic words with a Zipf distribution.
func generateText(random *rand.Rand, words int) string {
	var text strings.Builder
	ranks := rand.NewZipf(random, 1.2, 2, 100_000)
	for range words {
		rank := ranks.Uint64()
		fmt.Fprintf(&text, "%s%x ", "Terminal"[:rank%7], rank)
	}
	return text.String()
}

func BenchmarkCount(b *testing.B) {
	text := generateText(rand.New(rand.NewPCG(1, 2)), 100_000)
	var counter Counter
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		counter.Count(text)
	}
}
