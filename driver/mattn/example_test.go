//go:build cgo

package mattn_test

import (
	"fmt"
	"log"

	"github.com/probrel/probrel/driver/mattn"
)

func ExampleOpen() {
	db, err := mattn.Open(":memory:")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	var terms []string
	err = db.Select(&terms, "SELECT term FROM probrel_terms(?) ORDER BY term", "Rye, oat, rye")
	fmt.Println(terms, err)
	// Output: [oat rye] <nil>
}
