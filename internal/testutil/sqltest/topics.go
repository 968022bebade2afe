package sqltest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// InsertTopic inserts pageCount pages with the URLs topic-0, topic-1 and so on. Each has 8 of the topic's 20 terms,
// which are topic followed by a letter from a to t, and 8 of 30 terms that all topics share.
func (db DB) InsertTopic(topic string, pageCount int) {
	db.MustExec("SELECT probrel_index()")
	random := rand.New(rand.NewPCG(uint64(len(topic)), uint64(topic[0]))) //nolint:gosec // seeded on purpose
	var rows []string
	for page := range pageCount {
		var words []string
		for range 8 {
			words = append(words, fmt.Sprintf("%s%c common%d", topic, 'a'+random.IntN(20), random.IntN(30)))
		}
		rows = append(rows, fmt.Sprintf("('%s-%d', '%s')", topic, page, strings.Join(words, " ")))
	}
	db.MustExec("INSERT INTO document (url, text) VALUES " + strings.Join(rows, ", "))
}

// LabelTopic gives the first labelCount pages of InsertTopic their topic as the class.
func (db DB) LabelTopic(topic string, labelCount int) {
	for page := range labelCount {
		db.MustExec(fmt.Sprintf("INSERT INTO label (url, class) VALUES ('%s-%d', '%[1]s')", topic, page))
	}
}
