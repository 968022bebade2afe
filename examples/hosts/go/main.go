// This program classifies pages from Go: go run . pages.csv labels.csv
// For the cgo driver, replace modernc with mattn.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/probrel/probrel/driver/modernc"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: go run . PAGES LABELS")
	}
	if err := classifyPages(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func classifyPages(pagesPath, labelsPath string) error {
	db, err := modernc.Open("site.db")
	if err != nil {
		return err
	}
	defer db.Close()
	if _, err := db.Exec("SELECT probrel_classify(?, ?)", pagesPath, labelsPath); err != nil {
		return err
	}
	var rows []struct{ URL, Class string }
	err = db.Select(&rows, "SELECT url, class FROM classification WHERE NOT labelled ORDER BY url")
	for _, page := range rows {
		fmt.Printf("%s,%s\n", page.URL, page.Class)
	}
	return err
}
