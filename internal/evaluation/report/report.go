// Package report renders an evaluation as one HTML page, with no scripts and no external resources.
package report

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"github.com/probrel/probrel/internal/evaluation/estimate"
	"github.com/probrel/probrel/internal/evaluation/metrics"
	"github.com/probrel/probrel/internal/fileaccess"
)

// Report is the data of the page. A class is an index into Classes.
type Report struct {
	Task string
	// Noun is the singular noun for a classified item, such as "page".
	Noun            string
	Pages, Labelled int
	Multilabel      bool
	Classes         []Class
	// Splits each have the same models in the same order. The first is shown in detail.
	Splits []Split
	// Links counts the links between labelled pages, by the classes of origin and destination.
	Links       Counts
	LabelErrors []LabelError
}

// Class is a class, with the words that correlate most with it.
type Class struct {
	Name     string
	Labelled int
	Words    []string
}

// Split is the results of all models on one split.
type Split struct {
	Name    string
	Runs    int
	Results []Result
}

// Result is the result of one model on one split.
type Result struct {
	Model string
	metrics.Scores
	// Confusion counts pages by label and prediction, over all runs.
	Confusion Counts
	Curve     []Point
	// Estimate is the accuracy to expect on the unlabelled items. Only the first split has it, and only if there are any.
	Estimate *estimate.Interval
}

// Counts is a sparse matrix over classes, keyed by row and column.
type Counts map[[2]int]float64

// Point is a point of a learning curve.
type Point struct{ Labels, MicroF1 float64 }

// LabelError is a held-out item for which a model predicted a class other than its label.
type LabelError struct {
	URL, Title, Label, Predicted string
	// Prob is that of the predicted class, and LabelProb that of the label.
	Prob, LabelProb float64
}

//go:embed templates
var templateFiles embed.FS

var loadTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("report.html").Funcs(templateFuncs).ParseFS(templateFiles, "templates/*"))
})

// Render writes the HTML to out.
func (r *Report) Render(out io.Writer) error { return loadTemplate().Execute(out, view{r}) }

// Save writes the HTML to path atomically.
func (r *Report) Save(ctx context.Context, path string) error {
	if err := CheckPath(ctx, path); err != nil {
		return err
	}
	var html bytes.Buffer
	if err := r.Render(&html); err != nil {
		return err
	}
	if err := fileaccess.WriteAtomically(ctx, path, html.Bytes()); err != nil {
		return fmt.Errorf("cannot write the report: %w; choose another path", err)
	}
	return nil
}

// signature is near the start of every report.
const signature = `<meta name="generator" content="probrel">`

// CheckPath returns an error if the directory of path is missing, or if path exists and is not an earlier report.
func CheckPath(ctx context.Context, path string) error {
	if err := fileaccess.Check(ctx); err != nil {
		return err
	}
	if _, err := fileaccess.Stat(ctx, filepath.Dir(path)); err != nil {
		return fmt.Errorf("cannot write the report: %w; create the directory first", err)
	}
	info, err := fileaccess.Lstat(ctx, path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular() && (info.Size() == 0 || isReport(ctx, path)) {
		return nil
	}
	return fmt.Errorf("%s exists, and is not a report that probrel wrote; remove it, or choose another path", path)
}

func isReport(ctx context.Context, path string) bool {
	file, err := fileaccess.Open(ctx, path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 256))
	return strings.Contains(string(start), signature)
}
