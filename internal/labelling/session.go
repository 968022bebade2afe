package labelling

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jmoiron/sqlx"
)

// leaseDuration is how long an item that one tab shows is withheld from the others.
const leaseDuration = 2 * time.Minute

var (
	errConflict     = errors.New("this item was labelled elsewhere in the meantime; check it, and choose again")
	errInvalidLabel = errors.New("the label is not valid")
)

// session is the state that all tabs share.
type session struct {
	task task
	// db is the user's database. It has one connection, so its data version changes only by the writes of others.
	db   *sqlx.DB
	path string
	open OpenFunc

	model         atomic.Pointer[model]
	labelsChanged chan struct{}
	// writeMutex orders the changes to labels in the database and in memory alike.
	writeMutex sync.Mutex

	mutex    sync.Mutex
	labels   map[string][]label
	skipped  map[string]bool
	leases   map[string]lease // by tab
	progress progress
}

type lease struct {
	id     string
	expiry time.Time
}

// progress is the state that the page shows beside every item.
type progress struct {
	Task          taskInfo       `json:"task"`
	ItemCount     int            `json:"itemCount"`
	LabelledCount int            `json:"labelledCount"`
	ClassCounts   map[string]int `json:"classCounts"`
	Estimates     []estimate     `json:"estimates"`
	// Trend is "rising", "flat", or "" if there are too few estimates.
	Trend        string `json:"trend"`
	IsFitting    bool   `json:"isFitting"`
	ModelVersion int    `json:"modelVersion"`
	Error        string `json:"error"`

	labelErrors []labelError
}

func (s *session) updateProgress(update func(*progress)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	update(&s.progress)
}

func (s *session) readProgress() progress {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	p := s.progress
	p.Task, p.ItemCount, p.LabelledCount, p.ClassCounts = s.task.describe(), len(s.model.Load().ids), len(s.labels), countClasses(s.labels)
	p.Trend = describeTrend(p.Estimates)
	return p
}

func countClasses(labelsByID map[string][]label) map[string]int {
	counts := map[string]int{}
	for _, labels := range labelsByID {
		for _, l := range labels {
			counts[l.Class]++
		}
	}
	return counts
}

func (s *session) reloadLabels(ctx context.Context) error {
	s.writeMutex.Lock()
	defer s.writeMutex.Unlock()
	labels, err := s.task.readLabels(ctx, s.db)
	if err == nil {
		s.mutex.Lock()
		s.labels = labels
		s.mutex.Unlock()
	}
	return err
}

// writeLabels commits labels as those of the item id, provided that it still has the classes of previous.
func (s *session) writeLabels(ctx context.Context, id string, labels, previous []label) error {
	for i, l := range labels {
		labels[i].Class = strings.TrimSpace(l.Class)
		if labels[i].Class == "" || l.Prob <= 0 || l.Prob > 1 {
			return fmt.Errorf("%w: it needs a class, and a probability above 0 and at most 1", errInvalidLabel)
		}
	}
	s.writeMutex.Lock()
	defer s.writeMutex.Unlock()
	err := s.runWriteTransaction(ctx, func(tx *sqlx.Tx) error {
		current, err := s.task.readItemLabels(ctx, tx, id)
		if err != nil {
			return err
		}
		if !slices.Equal(listClasses(current), listClasses(previous)) {
			return errConflict
		}
		return s.task.writeItemLabels(ctx, tx, id, labels)
	})
	if err != nil {
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.labels, id)
	if len(labels) > 0 {
		s.labels[id] = labels
	}
	s.progress.IsFitting = true
	s.requestRefit()
	return nil
}

// runWriteTransaction retries while the database is busy, since SQLite cannot wait to upgrade a transaction that has read.
func (s *session) runWriteTransaction(ctx context.Context, write func(*sqlx.Tx) error) error {
	const timeout, retryDelay = 30 * time.Second, 20 * time.Millisecond
	for deadline := time.Now().Add(timeout); ; time.Sleep(retryDelay) {
		tx, err := s.db.BeginTxx(ctx, nil)
		if err == nil {
			err = write(tx)
			if err == nil {
				err = tx.Commit()
			}
			_ = tx.Rollback() // It does nothing after the commit.
		}
		if !isBusy(err) || time.Now().After(deadline) {
			return err
		}
	}
}

func isBusy(err error) bool { return err != nil && strings.Contains(err.Error(), "database is locked") }

func (s *session) requestRefit() {
	select {
	case s.labelsChanged <- struct{}{}:
	default:
	}
}

func listClasses(labels []label) (classes []string) {
	for _, l := range labels {
		classes = append(classes, l.Class)
	}
	slices.Sort(classes)
	return classes
}

// selectNext leases the best item that is not labelled, stale, skipped or shown in another tab. It first marks skippedID
// as skipped. Once only skipped items remain, it offers them again.
func (s *session) selectNext(tab, skippedID string, isStale map[string]bool) (id string, exists bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	now, current := time.Now(), s.model.Load()
	maps.DeleteFunc(s.leases, func(owner string, l lease) bool { return owner == tab || now.After(l.expiry) })
	leased := map[string]bool{}
	for _, l := range s.leases {
		leased[l.id] = true
	}
	if skippedID != "" {
		s.skipped[skippedID] = true
	}
	// The audit sample is in every second position of the queue. Taking the next item from positions of the right parity
	// keeps that sample growing after a skip.
	var preferred []string
	for i := (len(s.labels) - current.labelledCount) & 1; i < len(current.queue); i += 2 {
		preferred = append(preferred, current.queue[i])
	}
	for _, isLastResort := range []bool{false, true} {
		for _, ids := range [][]string{preferred, current.queue, current.ids} {
			i := slices.IndexFunc(ids, func(id string) bool {
				return s.labels[id] == nil && !isStale[id] && !s.skipped[id] && (isLastResort || !leased[id])
			})
			if i >= 0 {
				s.leases[tab] = lease{ids[i], now.Add(leaseDuration)}
				return ids[i], true
			}
		}
		clear(s.skipped)
	}
	return "", false
}

// readItem returns an item with its labels, its predictions and their reasons, and its neighbours' classes.
func (s *session) readItem(ctx context.Context, id string) (*item, error) {
	shown, err := s.task.readItem(ctx, s.db, id)
	if err != nil {
		return nil, err
	}
	var labelsErr error
	shown.Labels, labelsErr = s.task.readItemLabels(ctx, s.db, id)
	shown.Neighbours, err = s.task.readNeighbours(ctx, s.db, id)
	for i, n := range shown.Neighbours {
		shown.Neighbours[i].Class, shown.Neighbours[i].IsLabelled = s.findClass(n.ID)
	}
	current := s.model.Load()
	shown.Predictions = current.predictions[id]
	if len(shown.Predictions) > 0 {
		shown.Reasons = current.explain(shown, shown.Predictions[0].Class)
	}
	return &shown, cmp.Or(labelsErr, err)
}

// findClass returns an item's labels or else its predicted class, or "".
func (s *session) findClass(id string) (class string, isLabelled bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if labels := s.labels[id]; labels != nil {
		return strings.Join(listClasses(labels), ", "), true
	}
	if predictions := s.model.Load().predictions[id]; predictions != nil {
		return predictions[0].Class, false
	}
	return "", false
}
