package fitted_test

import (
	"slices"
	"testing"

	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/classifier/rules"
	"github.com/probrel/probrel/internal/sqlite/callback"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/testutil/hosttest"
	"github.com/probrel/probrel/internal/testutil/sqltest"
	"github.com/probrel/probrel/schema"
)

// Without batches, a large crawl is in memory in two more copies, which are not packed.
func TestAutoComputesTFIDFInBatches(t *testing.T) {
	pool := hosttest.ListHosts()[0].Open(t, "")
	sqltest.DB{T: t, Queryer: pool}.MustExec(slices.Concat(sqltest.Pets, []string{"SELECT probrel_classify()"})...)
	err := callback.Run(t.Context(), pool, func(conn host.Conn) error {
		return schema.Read(conn, schema.Location{}, func(db *schema.DB) error {
			stored, err := rules.LoadFitted(model.Task{DB: db, Name: schema.DefaultTask})
			if err == nil && !stored.IsTFIDFPerPage() {
				t.Error("a page's tfidf depends on the term counts of other pages")
			}
			return err
		})
	})
	if err != nil {
		t.Fatal(err)
	}
}
