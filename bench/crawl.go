package main

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"

	"github.com/probrel/probrel/bench/harness"
)

// crawl describes a synthetic site. Word frequencies follow Zipf's law over a vocabulary that grows with the site, and
// so do link destinations, which creates hubs. A page's class is its number modulo classCount, and determines a tenth
// of its words and half of its links.
type crawl struct {
	pageCount, classCount int
	// wordsPerLink is the length of the paragraph around each link.
	wordsPerLink int
	// One in labelInterval pages of each class is labelled.
	labelInterval int
	// linksToFirstPage makes every page link to page 0.
	linksToFirstPage bool
}

const linksPerPage = 10

func (c crawl) formatURL(page int) string {
	return fmt.Sprintf("https://site%d.example/p/%d", page/5000, page)
}

// writeCSV writes the pages to a temporary file, and returns its path.
func (c crawl) writeCSV(b *harness.Bench) (string, error) { return c.writeCSVFrom(b, 0) }

// writeCSVFrom is writeCSV without the pages before firstPage.
func (c crawl) writeCSVFrom(b *harness.Bench, firstPage int) (string, error) {
	path := b.NewTempPath("crawl.csv")
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	random := rand.New(rand.NewPCG(1, uint64(firstPage)))
	w := crawlWriter{c, bufio.NewWriter(file), random, rand.NewZipf(random, 1.25, 8, 1<<24), rand.NewZipf(random, 1.1, 20, uint64(c.pageCount-1))}
	w.writeStrings("url,label,html\n")
	for page := firstPage; page < c.pageCount; page++ {
		w.writePage(page)
	}
	return path, errors.Join(w.out.Flush(), file.Close())
}

type crawlWriter struct {
	crawl
	out                     *bufio.Writer
	random                  *rand.Rand
	wordRanks, destinations *rand.Zipf
}

// writeStrings ignores errors, which Flush reports.
func (w crawlWriter) writeStrings(texts ...string) {
	for _, text := range texts {
		_, _ = w.out.WriteString(text)
	}
}

func (w crawlWriter) writePage(page int) {
	class, label := page%w.classCount, ""
	if page/w.classCount%w.labelInterval == 0 {
		label = "class" + strconv.Itoa(class)
	}
	w.writeStrings(w.formatURL(page), ",", label, ",<title>")
	w.writeWords(class, 5)
	w.writeStrings("</title>")
	for link := range linksPerPage {
		destination := int(w.destinations.Uint64())
		switch {
		case link == 0 && w.linksToFirstPage:
			destination = 0
		case link%2 == 1:
			destination = w.random.IntN(w.pageCount/w.classCount)*w.classCount + class
		}
		w.writeStrings("<p>")
		w.writeWords(class, w.wordsPerLink-2)
		w.writeStrings("<a href='", w.formatURL(destination), "'>")
		w.writeWords(destination%w.classCount, 2)
		w.writeStrings("</a></p>")
	}
	w.writeStrings("\n")
}

func (w crawlWriter) writeWords(class, wordCount int) {
	for range wordCount {
		rank := w.wordRanks.Uint64()
		if w.random.IntN(10) == 0 {
			rank += uint64(100 + 7*class)
		}
		// Letters in base 26, so that frequent words are short.
		for rank += 26; rank > 0; rank /= 26 {
			_ = w.out.WriteByte('a' + byte(rank%26))
		}
		w.writeStrings(" ")
	}
}
