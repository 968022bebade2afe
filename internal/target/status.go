package target

import (
	"cmp"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/schema"
)

// Status describes a classified target as its table is now.
type Status struct {
	Task, Model                                string
	LabelledCount, UnlabelledCount, ClassCount int
	// IsUpToDate is also false if the stored model no longer fits the tables. The counts are 0 if the target itself is missing.
	IsUpToDate bool
}

// ListStatuses returns the status of every classified target. It writes nothing.
func ListStatuses(conn host.Conn, location schema.Location) ([]Status, error) {
	db, exists, err := schema.OpenTargetTables(conn, location)
	if err != nil || !exists {
		return nil, err
	}
	names, err := host.QueryAll(conn, db.ExpandSQL("SELECT task FROM {probrel_target} WHERE request != '' ORDER BY task"))
	var statuses []Status
	for _, name := range names {
		request := Request{Target: name[0].String(), Location: location}
		t, err := readTask(conn, request, (*task).loadStoredFeatures)
		status := Status{Task: request.Target, Model: cmp.Or(t.settings.Model, autoModel), IsUpToDate: err == nil && t.set.ComputeDigest() == t.stored.Digest}
		if err != nil {
			// The labels can still be counted if only a parent is missing.
			t, err = readTask(conn, request, (*task).loadLabels)
		}
		if err == nil {
			status.LabelledCount, status.UnlabelledCount = len(t.getLabels().ListLabelledRows()), len(t.listUnlabelledRows())
			status.ClassCount = len(t.set.Target.Classes)
		}
		statuses = append(statuses, status)
	}
	if err == nil {
		err = conn.Context().Err()
	}
	return statuses, err
}
