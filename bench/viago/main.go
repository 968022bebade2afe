// Command viago runs statements through one of the Go drivers, and prints the time that they took.
//
//	viago mattn|modernc DB STATEMENT...
package main

import (
	"fmt"
	"log"
	"os"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/probrel/probrel/driver/mattn"
	"github.com/probrel/probrel/driver/modernc"
)

func main() {
	drivers := map[string]func(string) (*sqlx.DB, error){"mattn": mattn.Open, "modernc": modernc.Open}
	if len(os.Args) < 4 || drivers[os.Args[1]] == nil {
		log.Fatal("usage: viago mattn|modernc DB STATEMENT...")
	}
	start := time.Now()
	db, err := drivers[os.Args[1]](os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	db.SetMaxOpenConns(1)
	for _, statement := range os.Args[3:] {
		if err := readAllRows(db, statement); err != nil {
			log.Fatal(err)
		}
	}
	if err := db.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("{\"seconds\": %g}\n", time.Since(start).Seconds())
}

func readAllRows(db *sqlx.DB, statement string) error {
	rows, err := db.Queryx(statement)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if _, err := rows.SliceScan(); err != nil {
			return err
		}
	}
	return rows.Err()
}
