package evaluation

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/probrel/probrel/internal/evaluation/report"
	"github.com/probrel/probrel/internal/index"
)

const wordsPerClass = 10

// DescribeClasses adds the link counts between the classes of examples, and each class's most correlated words.
func (c crawlCorpus) DescribeClasses(r *report.Report, examples []Example) error {
	reader, err := index.Open(c.DB.Conn, c.DB.Schema, false)
	if err != nil {
		return err
	}
	docs := make([]int64, len(examples))
	for i, example := range examples {
		docs[i] = c.Docs[example.Item]
	}
	edges, err := reader.ReadLinks(docs)
	if err != nil {
		return err
	}
	r.Links = countClassLinks(edges, examples)
	counts, err := reader.ReadRows(index.Body, docs)
	if err != nil {
		return err
	}
	return AddClassWords(r, examples, counts, reader.Size(), reader.ReadTermText)
}

// AddClassWords sets the Words of each of r.Classes. counts has the distinct terms, all below termCount, of each of examples.
func AddClassWords(r *report.Report, examples []Example, counts index.Sparse, termCount int, lookUpText func(term int32) (string, error)) (err error) {
	examplesByClass := make([][]int, len(r.Classes))
	for i, example := range examples {
		for _, class := range example.Classes {
			examplesByClass[class] = append(examplesByClass[class], i)
		}
	}
	frequencies := make([]float64, termCount)
	for _, term := range counts.Term {
		frequencies[term]++
	}
	for class, members := range examplesByClass {
		r.Classes[class].Words, err = lookUpWords(lookUpText, rankByCorrelation(counts, frequencies, members))
		if err != nil {
			return err
		}
	}
	return nil
}

func countClassLinks(edges []index.Edge, examples []Example) report.Counts {
	counts := report.Counts{}
	for _, edge := range edges {
		for _, from := range examples[edge.From].Classes {
			for _, to := range examples[edge.To].Classes {
				counts[[2]int{from, to}]++
			}
		}
	}
	return counts
}

// lookUpWords returns the text of the first wordsPerClass of terms that contain a letter.
func lookUpWords(lookUpText func(term int32) (string, error), terms []int32) ([]string, error) {
	var words []string
	for _, term := range terms {
		text, err := lookUpText(term)
		if err != nil || len(words) == wordsPerClass {
			return words, err
		}
		if strings.ContainsFunc(text, unicode.IsLetter) {
			words = append(words, text)
		}
	}
	return words, nil
}

// rankByCorrelation returns the terms whose presence in a row of counts correlates positively with the row being in members,
// strongest first. frequencies has the number of rows that contain each term.
func rankByCorrelation(counts index.Sparse, frequencies []float64, members []int) []int32 {
	memberFrequencies := map[int32]float64{}
	for _, row := range members {
		for _, term := range counts.Term[counts.Start[row]:counts.Start[row+1]] {
			memberFrequencies[term]++
		}
	}
	rowCount, scores := float64(len(counts.Start)-1), map[int32]float64{}
	var ranked []int32
	for term, memberFrequency := range memberFrequencies {
		frequency := frequencies[term]
		if covariance := memberFrequency*rowCount - frequency*float64(len(members)); covariance > 0 {
			scores[term], ranked = covariance/math.Sqrt(frequency*(rowCount-frequency)), append(ranked, term)
		}
	}
	slices.SortFunc(ranked, func(a, b int32) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b)) })
	return ranked
}
