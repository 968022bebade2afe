package modernc_test

import (
	"fmt"
	"log"

	"github.com/probrel/probrel/driver/modernc"
)

func ExampleOpen() {
	db, err := modernc.Open(":memory:")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	var probability float64
	err = db.Get(&probability, "SELECT probrel_or(column1) FROM (VALUES (0.5), (0.2))")
	fmt.Println(probability, err)
	// Output: 0.6 <nil>
}
