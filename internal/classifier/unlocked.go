package classifier

import (
	"cmp"
	"errors"
	"slices"

	"github.com/probrel/probrel/internal/classifier/fitted"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/parallel"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// ErrNeedsLock is the error of RunUnlocked, which has then changed nothing, for a request that only Run supports,
// or if another connection has classified the task meanwhile.
var ErrNeedsLock = errors.New("the run needs the write lock throughout")

// errRollBack ends a transaction whose changes were needed only to read the inputs.
var errRollBack = errors.New("roll back")

// RunUnlocked indexes the changed pages twice, so it accepts at most maxChangedFraction of all pages, or minChangedLimit.
const (
	maxChangedFraction = 0.1
	minChangedLimit    = 256
)

// unlockedRun is the state of RunUnlocked.
type unlockedRun struct {
	conn     host.Conn
	location schema.Location
	request  Request
	// indexVersion precedes the changes that needsUpdate reports, which were made and then rolled back.
	indexVersion index.Version
	needsUpdate  bool
	// taskState is the result of readTaskState at the snapshot.
	taskState []value.Value
	refit     *refit
}

// RunUnlocked is Run for a connection outside a transaction. It reads one snapshot, fits with no lock, and commits once.
// The outcome is that of a Run at the snapshot, followed by the writes of other connections since.
func RunUnlocked(conn host.Conn, location schema.Location, request Request) (Result, error) {
	if request.SkipTraining || conn.InTransaction() {
		return Result{}, ErrNeedsLock
	}
	u := &unlockedRun{conn: conn, location: location, request: request}
	if err := u.readSnapshot(); err != nil {
		return Result{}, err
	}
	if err := u.refit.compute(); err != nil {
		return Result{}, err
	}
	if err := parallel.RunAlongside(conn.Context(), u.refit.results.formatAll, u.refit.finishNovelty); err != nil {
		return Result{}, err
	}
	return u.refit.result, conn.Atomically(u.store)
}

// readSnapshot sets u.refit. If the tables are up to date, it releases the write lock before it reads. Otherwise it
// updates them, reads, and rolls back, so that a run that fails later leaves the database unchanged.
func (u *unlockedRun) readSnapshot() error {
	snapshot, err := host.PrepareSnapshot(u.conn, u.location.Schema)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	var db *schema.DB
	err = u.conn.Atomically(func() (err error) {
		var indexed index.Summary
		db, indexed, err = u.updateTables()
		switch {
		case err != nil:
			return err
		case !u.needsUpdate:
			return snapshot.Begin()
		}
		if err := u.load(db, indexed); err != nil {
			return err
		}
		return errRollBack
	})
	switch {
	case errors.Is(err, errRollBack):
		return nil
	case err != nil:
		return err
	}
	return u.load(db, index.Summary{})
}

// updateTables migrates the tables and updates the index. It completes u.request, and sets u.indexVersion and u.needsUpdate.
func (u *unlockedRun) updateTables() (db *schema.DB, indexed index.Summary, err error) {
	const changeCountSQL = "SELECT total_changes()"
	countBefore, err := host.QueryValue(u.conn, changeCountSQL)
	if err != nil {
		return nil, indexed, err
	}
	db, err = schema.Ensure(u.conn, u.location)
	if err != nil {
		return nil, indexed, err
	}
	u.request, err = u.request.MergeStoredSettings(db)
	if err != nil {
		return nil, indexed, err
	}
	if err := u.checkSupported(db); err != nil {
		return nil, indexed, err
	}
	u.taskState, err = u.readTaskState(db)
	if err != nil {
		return nil, indexed, err
	}
	u.indexVersion, err = index.ReadVersion(db)
	if err != nil {
		return nil, indexed, err
	}
	indexed, _, err = updateIndex(db, u.request.Task)
	if err != nil {
		return nil, indexed, err
	}
	countAfter, err := host.QueryValue(u.conn, changeCountSQL)
	u.needsUpdate = countAfter != countBefore
	return db, indexed, err
}

// readTaskState returns values that change whenever a classify stores the task's settings or its model.
func (u *unlockedRun) readTaskState(db *schema.DB) ([]value.Value, error) {
	return db.QueryRow(`SELECT (SELECT stamp FROM {probrel_task} WHERE task = ?1),
		(SELECT json_array(model, options, source) FROM {probrel_task_setting} WHERE task = ?1)`, value.Text(u.request.Task))
}

// checkSupported returns ErrNeedsLock if the model reads tables while it runs, or too many pages have changed.
func (u *unlockedRun) checkSupported(db *schema.DB) error {
	if u.request.Model.IsFile() {
		return ErrNeedsLock
	}
	isFitted, err := u.request.Model.NeedsFit(u.request.NewTask(db, nil))
	if err != nil {
		return err
	}
	counts, err := db.QueryRow("SELECT (SELECT count(*) FROM {probrel_changed_page}), (SELECT count(*) FROM {document})")
	if err == nil && (!isFitted || counts[0].Real() > max(minChangedLimit, maxChangedFraction*counts[1].Real())) {
		return ErrNeedsLock
	}
	return err
}

func (u *unlockedRun) load(db *schema.DB, indexed index.Summary) error {
	crawl, err := loadCrawl(db, u.request.Among, indexed)
	if err != nil {
		return err
	}
	labels, err := crawl.ReadSeededLabels(db, u.request)
	if err != nil {
		return err
	}
	if len(labels.Classes) < 2 {
		return ErrNeedsLock
	}
	u.refit, err = loadRefit(crawl, u.request, labels)
	return err
}

// store repeats the update that readSnapshot rolled back, and writes the model and the results.
func (u *unlockedRun) store() error {
	db, err := schema.Ensure(u.conn, u.location)
	if err != nil {
		return err
	}
	if state, err := u.readTaskState(db); err != nil || !slices.Equal(state, u.taskState) {
		return cmp.Or(err, ErrNeedsLock)
	}
	generation, err := index.ReadGeneration(db)
	if err != nil {
		return err
	}
	if u.needsUpdate {
		if _, _, err := updateIndex(db, u.request.Task); err != nil {
			return err
		}
	}
	arePagesUnchanged := generation == u.indexVersion.Generation
	if arePagesUnchanged {
		u.refit.digest.generation, err = index.ReadGeneration(db)
	}
	if err != nil {
		return err
	}
	if err := u.refit.storeInputs(); err != nil {
		return err
	}
	if err := u.refit.storeOutputs(); err != nil || arePagesUnchanged {
		return err
	}
	// The repeated update may have given new terms other ids than those under which the statistics are stored.
	if u.needsUpdate {
		if err := fitted.DeleteStatistics(u.refit.job.Task); err != nil {
			return err
		}
	}
	return u.markReindexedPages(db)
}

// markReindexedPages marks the results of the pages that were indexed during the fit as outdated, as the indexer would have.
func (u *unlockedRun) markReindexedPages(db *schema.DB) error {
	docs, err := u.indexVersion.ListReindexedPages(db)
	if err != nil {
		return err
	}
	inserter := db.NewInserter("INSERT INTO {probrel_outdated_result}", 2)
	for _, doc := range docs {
		if err := inserter.Add(value.Text(u.request.Task), value.Int(doc)); err != nil {
			return err
		}
	}
	return inserter.Flush()
}
