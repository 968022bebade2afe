package classifier

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/classifier/columns"
	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// inputDigest summarises the inputs of a task, to detect outdated results.
type inputDigest struct {
	generation   value.Value
	labelHashSum uint64
	links        string
	// columnSuffix covers the other columns of document. It is "" if the model reads none.
	columnSuffix string
}

// String returns the value of probrel_task.inputs.
func (d inputDigest) String() string {
	return fmt.Sprintf("%x %x %s%s", uint64(d.generation.Int()), d.labelHashSum, d.links, d.columnSuffix)
}

// IsUpToDate reports whether the results of task, whose stored digest is storedDigest, are those of the current inputs.
// labels has the task's labels for all pages of addresses.
func IsUpToDate(db *schema.DB, task, storedDigest string, addresses *index.Addresses, labels Labels) (bool, error) {
	digest, err := computeStoredTaskDigest(db, task)
	if err != nil || digest.String() != storedDigest {
		return false, err
	}
	// The digest does not cover the order of a page's labels, which decides among conflicting ones.
	labelsByPage, findPage, isUpToDate := groupLabelsByPage(labels.Rows), index.NewIndexLookup(addresses.Docs), true
	err = db.Query("SELECT doc, class FROM {probrel_training} WHERE task = ?", []value.Value{value.Text(task)}, func(row []value.Value) error {
		page, exists := findPage(row[0].Int())
		if current := labelsByPage[int(page)]; exists && current != nil {
			isUpToDate = isUpToDate && slices.ContainsFunc(current, func(label model.Label) bool { return labels.Classes[label.Class] == row[1].String() })
		}
		return nil
	})
	return isUpToDate, err
}

// computeStoredTaskDigest returns a digest of the pages, their other columns, the links and the labels of task, to detect outdated results.
func computeStoredTaskDigest(db *schema.DB, task string) (inputDigest, error) {
	request, err := readDigestSettings(db, task)
	if err != nil {
		return inputDigest{}, err
	}
	return computeDigest(db, request, nil)
}

// updateStoredDigest marks the results of task as up to date after applyStoredModel. It does not if the links have
// changed although no page has, since no result has then read them.
func updateStoredDigest(db *schema.DB, task string, hasChangedPages bool) error {
	digest, err := computeStoredTaskDigest(db, task)
	if err != nil {
		return err
	}
	return db.Exec("UPDATE {probrel_task} SET inputs = ? WHERE task = ? AND (? OR instr(inputs || ' ', ?))",
		value.Text(digest.String()), value.Text(task), value.Bool(hasChangedPages), value.Text(" "+digest.links+" "))
}

// readDigestSettings returns the stored settings of task. They have no model in format 1, whose models read no other columns.
func readDigestSettings(db *schema.DB, task string) (Request, error) {
	if !db.HasTable("probrel_task_setting") {
		return Request{Task: task}, nil
	}
	row, err := db.QueryRow("SELECT model, options FROM {probrel_task_setting} WHERE task = ?", value.Text(task))
	if row == nil {
		return Request{Task: task}, err
	}
	// Corrupt options are for classify to report.
	request, _ := decodeRequest(task, row[0].String(), row[1].String())
	request.Task = task
	return request, nil
}

// computeDigest returns the digest of the inputs of request. docs is as for columns.ComputeDigest.
func computeDigest(db *schema.DB, request Request, docs []int64) (digest inputDigest, err error) {
	digest.generation, err = index.ReadGeneration(db)
	if err != nil {
		return digest, err
	}
	links, err := db.QueryRow("SELECT count(*), total(prob_rel * (1 + (origin % 251 * 241 + destination % 241))) FROM {link}")
	if err != nil {
		return digest, err
	}
	digest.labelHashSum, err = hashLabels(db, request.Task)
	if err != nil {
		return digest, err
	}
	// SQLite versions round floating-point sums differently, so the last digits are omitted.
	digest.links = fmt.Sprintf("%d %.11g", links[0].Int(), links[1].Real())
	digest.columnSuffix, err = computeColumnSuffix(db, request, docs)
	return digest, err
}

// hashLabels returns a hash of the labels and keywords of task, which does not depend on their order.
func hashLabels(db *schema.DB, task string) (sum uint64, err error) {
	sql, hash := "SELECT url, class, prob FROM {label} WHERE task = ?1", fnv.New64a()
	if db.HasTable("probrel_keyword") {
		sql += " UNION ALL SELECT keyword, class, 'keyword' FROM {probrel_keyword} WHERE task = ?1"
	}
	err = db.Query(sql, []value.Value{value.Text(task)}, func(row []value.Value) error {
		hash.Reset()
		_, err := hash.Write([]byte(row[0].String() + "\x00" + row[1].String() + "\x00" + row[2].String()))
		sum += hash.Sum64()
		return err
	})
	return sum, err
}

// hasLearnedLabels reports whether the stored model, whose training labels are in job, has learned labels and the current keywords.
func hasLearnedLabels(job *model.Job, labels []model.Label) (bool, error) {
	row, err := job.DB.QueryRow("SELECT inputs FROM {probrel_task} WHERE task = ?1 AND task IN (SELECT task FROM {probrel_keyword})", value.Text(job.Name))
	if row == nil {
		return slices.Equal(job.Labels, labels), err
	}
	// The training labels include seeds, so only the digest shows that no label or keyword was removed.
	sum, err := hashLabels(job.DB, job.Name)
	return strings.Contains(row[0].String(), fmt.Sprintf(" %x ", sum)) && !slices.ContainsFunc(labels, func(label model.Label) bool {
		i, found := slices.BinarySearchFunc(job.Labels, label, model.CompareLabels)
		return !found || job.Labels[i] != label
	}), err
}

func computeColumnSuffix(db *schema.DB, request Request, docs []int64) (string, error) {
	if request.Model.Name != model.Default && !request.Model.IsFile() {
		return "", nil
	}
	digest, err := columns.ComputeDigest(request.NewTask(db, nil), docs)
	if digest == "" {
		return "", err
	}
	return " columns " + digest, err
}
