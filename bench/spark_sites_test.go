//go:build ci

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/probrel/probrel/bench/standalone"
)

// smallSiteAwareModel reads the same inputs as auto, and takes a fraction of its time to plan.
const smallSiteAwareModel = `include "linear";
site_aware(true); learned_field(meta); learned_field(markup); learned_field(structure); learned_field(opening);
edge SUM(From, To) :- linked(From, To);
feature SUM(text, Doc, Class) :- score(Doc, Class);
feature SUM(votes, Doc, Class) :- edge(Other, Doc) & known(Other, Class);
evidence SUM(Doc, Class) :- feature(Feature, Doc, Class) & shared_weight(full, Feature);
logit SUM(Doc, Class) :- evidence(Doc, Class);
logit SUM(Doc, Class) :- page(Doc) & bias(full, Class);
p_c_d SUM(Class, Doc) :- logit(Doc, Class) | SOFTMAX(Doc);
`

const sitePageCount = 300

func formatSiteURL(page int) string { return fmt.Sprintf("http://s%d.example/%d", page/270, page) }

// writeSiteCrawl writes two sites with menus, of which only the first has labels. A page's class is its number modulo 2.
// Its text and markup are weak evidence of that, and its column price is strong evidence.
func writeSiteCrawl(t *testing.T, directory string) []string {
	random := rand.New(rand.NewPCG(1, 2))
	pages, labels := "url,html,price,colour\n", "url,label\n"
	for page := range sitePageCount {
		noisyClass := func() int { return (page + random.IntN(3)/2) % 2 }
		html := fmt.Sprintf("<ul><li><a href=0>our shops</a><li><a href=1>stories</a></ul><p class=%s>topic%d w%d w%d <a href=%d>see</a>",
			[]string{"wide", "narrow"}[noisyClass()], noisyClass(), random.IntN(50), random.IntN(50), 2*random.IntN(20)+noisyClass())
		pages += fmt.Sprintf("%s,%s,%.2f,%s\n", formatSiteURL(page), html, float64(page%2*10)+9*random.Float64(), []string{"red", "", "7"}[random.IntN(3)])
		if page < 200 {
			labels += fmt.Sprintf("%s,c%d\n", formatSiteURL(page), page%2)
		}
	}
	return writeInputFiles(t, directory, pages, labels)
}

// writeInputFiles writes pages, labels and smallSiteAwareModel to directory, and returns their paths in that order.
func writeInputFiles(t *testing.T, directory, pages, labels string) (files []string) {
	for _, file := range [][2]string{{"pages.csv", pages}, {"labels.csv", labels}, {"small.pdl", smallSiteAwareModel}} {
		files = append(files, filepath.Join(directory, file[0]))
		if err := os.WriteFile(files[len(files)-1], []byte(file[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func TestSparkReadsColumnsAndSites(t *testing.T) {
	t.Parallel()
	expectSiteAwareAgreement(t, writeSiteCrawl(t, t.TempDir()))
}

// The classes have the same words in a different order, so only n-grams separate them.
func TestSparkReadsNGrams(t *testing.T) {
	skipUnlessSparkAll(t)
	t.Parallel()
	pages, labels := "url,text\nempty,\nunrelated,zebras graze\n", "url,label\n"
	for page := range 60 {
		pages += fmt.Sprintf("p%d,%s %s %[1]d\n", page, []string{"man bites dog", "dog bites man"}[page%2], []string{"often", "today", "größer"}[page%3])
		if page < 20 {
			labels += fmt.Sprintf("p%d,c%d\n", page, page%2)
		}
	}
	expectSiteAwareAgreement(t, writeInputFiles(t, t.TempDir(), pages, labels))
}

// expectSiteAwareAgreement compares Spark with SQLite on files, which writeInputFiles returned.
func expectSiteAwareAgreement(t *testing.T, files []string) {
	b := newSparkBench(t)
	for _, flags := range [][]string{{files[2], "--stem"}, {"auto"}} {
		t.Run(filepath.Base(flags[0]), func(t *testing.T) {
			if flags[0] == "auto" {
				skipUnlessSparkAll(t)
			}
			job := sparkJob{files: files[:2], flags: append([]string{"--model"}, flags...), settings: smallJobSettings}
			expectAgreementWithSQLite(t, b, standalone.NewLocal(), job)
		})
	}
}

func TestSparkCorrectsPagesOutsideTheSample(t *testing.T) {
	skipUnlessSparkAll(t)
	b, files := newSparkBench(t), writeSiteCrawl(t, t.TempDir())
	job, out := sparkJob{files: files[:2], flags: []string{"--model", files[2], "--sample", "10"}, settings: smallJobSettings}, b.NewTempPath("results")
	if result, err := job.submit(t.Context(), b, standalone.NewLocal(), out, t.TempDir()); err != nil || !strings.Contains(string(result.Stdout), "10 of the 100") {
		t.Fatal(err, string(result.Stdout))
	}
	actual, _, err := readSparkCells(out)
	if err != nil {
		t.Fatal(err)
	}
	for page := 200; page < sitePageCount; page++ {
		if prob := actual[[4]string{"posterior", formatSiteURL(page), fmt.Sprint("c", page%2), "default"}]; prob < 0.5 {
			t.Errorf("page %d has its class with probability %v, although its price determines it", page, prob)
		}
	}
}
