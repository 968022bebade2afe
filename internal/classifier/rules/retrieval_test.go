package rules_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/hosttest"
)

// collection is an independent calculation of the retrieval models, from their textbook formulas.
type collection [][]string

func (c collection) countTerm(term string, doc []string) (n float64) {
	for _, word := range doc {
		if word == term {
			n++
		}
	}
	return n
}

func (c collection) computeStatistics(term string) (df, cf, words float64) {
	for _, doc := range c {
		n := c.countTerm(term, doc)
		df, cf, words = df+min(n, 1), cf+n, words+float64(len(doc))
	}
	return df, cf, words
}

func (c collection) computeScores(query, doc []string) map[string]float64 {
	scores, docs, length := map[string]float64{"likelihood": 1}, float64(len(c)), float64(len(doc))
	var idfs, matches float64
	for _, term := range query {
		tf := c.countTerm(term, doc)
		df, cf, words := c.computeStatistics(term)
		if df == 0 {
			continue
		}
		idfs, matches = idfs+math.Log(docs/df), matches+tf
		scores["tfidf"] += tf / length * math.Log(docs/df)
		scores["bm25"] += math.Log(1+(docs-df+0.5)/(df+0.5)) * tf * 2.5 / (tf + 1.5*(0.25+0.75*length/(words/docs)))
		scores["likelihood"] *= 0.5*tf/length + 0.5*cf/words
	}
	scores["p_q_d"] = scores["tfidf"] / idfs
	if matches == 0 {
		return nil
	}
	return scores
}

func TestRetrievalModelsFollowTheirFormulas(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	docs := make(collection, 40)
	for i := range docs {
		for range 1 + random.IntN(12) {
			docs[i] = append(docs[i], fmt.Sprint("w", int(random.ExpFloat64()*6)))
		}
	}
	queries := [][]string{{"w3"}, {"w1", "w9", "w9", "unheard"}}
	const program = `include "crawl"; include "bm25"; include "language-model"; include "inference-network"; option(k1, 1.5);`
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		db.MustExec("SELECT probrel_index(); CREATE TABLE qterm(term TEXT, query INTEGER)")
		for i, doc := range docs {
			db.MustExec("INSERT INTO document(id, url, text) VALUES (?, ?, ?)", i+1, i, strings.Join(doc, " "))
		}
		db.MustExec("SELECT probrel_index()")
		for q, query := range queries {
			for _, term := range query {
				db.MustExec("INSERT INTO qterm VALUES (?, ?)", term, q)
			}
		}
		for _, setting := range []string{"rewrite=true", "rewrite=false"} {
			db.MustExec("SELECT probrel_run('search', ?, ?)", program, setting)
			for _, view := range []string{"tfidf", "bm25", "likelihood", "p_q_d"} {
				for q, query := range queries {
					actual := queryFloatsByKey(t, db, "SELECT doc, prob FROM "+view+" WHERE query = ?", q)
					for i, doc := range docs {
						expectClose(t, fmt.Sprint(setting, view, query, doc), actual[fmt.Sprint(i+1)], docs.computeScores(query, doc)[view])
					}
				}
			}
		}
	})
}

func TestRetrievalReadsOnlyTheQuerysTerms(t *testing.T) {
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		// Reading the count of any other term is an error.
		db.MustExec(`CREATE TABLE postings(term TEXT, doc INTEGER, n); CREATE TABLE doc_length(doc INTEGER, length INTEGER);
			INSERT INTO postings VALUES ('boat', 1, 2); INSERT INTO doc_length VALUES (1, 4), (2, 4);
			WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000)
			INSERT INTO postings SELECT 'w' || i, 2, iif(i > 1500, 'poison', 1) FROM n`)
		db.MustExec(`SELECT probrel_run('search', 'use termDoc(term, doc) FROM postings COUNT n; qterm(boat, 1);
			include "bm25"; include "language-model"; include "inference-network";')`)
		for view, expected := range map[string]float64{
			"tfidf": 0.5 * math.Ln2, "bm25": math.Ln2 * 2 * 2.2 / 3.2, "likelihood": 0.5*0.5 + 0.5*0.25, "p_q_d": 0.5,
		} {
			expectClose(t, view, queryFloatsByKey(t, db, "SELECT doc, prob FROM "+view)["1"], expected)
		}
	})
}
