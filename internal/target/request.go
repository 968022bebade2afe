// Package target classifies a column of any table: its filled cells are the labels, and its NULL cells are predicted.
// It reads the user's tables, and writes only probrel's own tables and views.
package target

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/schema"
)

// autoModel searches for the parents.
const autoModel = "auto"

// Request names a target, with the options that were given. Those left nil or empty keep the task's stored settings.
type Request struct {
	// Target is TABLE.COLUMN, with either name quoted or not.
	Target   string
	Location schema.Location
	// Model is autoModel or the path of a .prm file.
	Model   string
	Exclude []string
	// Among has at most one table name. An empty name covers all rows.
	Among []string
	// Reset discards the stored settings.
	Reset bool
}

// settings are the options that a task remembers.
type settings struct {
	Model string `json:"model"`
	// ModelText is the content of the file Model, unless that is autoModel.
	ModelText string   `json:"model_text,omitempty"`
	Exclude   []string `json:"exclude,omitempty"`
	Among     string   `json:"among,omitempty"`
	Prefix    string   `json:"prefix,omitempty"`
}

// IsRequested reports whether options name a target.
func IsRequested(options *option.Set) bool { return options.String("target", "") != "" }

// ParseRequest reads the options target, exclude, schema and prefix.
func ParseRequest(options *option.Set) Request {
	return Request{Target: options.String("target", ""), Location: schema.ParseLocation(options), Exclude: options.Strings("exclude")}
}

// mergeSettings returns stored with the request's options applied.
func (r Request) mergeSettings(conn host.Conn, stored settings) (settings, error) {
	if r.Reset {
		stored = settings{Prefix: stored.Prefix}
	}
	merged := stored
	merged.Model, merged.Prefix = cmp.Or(r.Model, stored.Model, autoModel), cmp.Or(r.Location.Prefix, stored.Prefix)
	if r.Exclude != nil {
		merged.Exclude = slices.DeleteFunc(slices.Clone(r.Exclude), func(name string) bool { return name == "" })
	}
	if len(r.Among) > 0 {
		merged.Among = r.Among[len(r.Among)-1]
	}
	switch {
	case r.Model == "":
	case r.Model == autoModel:
		merged.ModelText = ""
	case !strings.EqualFold(filepath.Ext(r.Model), ".prm"):
		return merged, fmt.Errorf("the model %q reads a crawl; for a target, choose %s or a .prm file", r.Model, autoModel)
	default:
		text, err := readModelFile(conn, r.Model)
		merged.ModelText = text
		return merged, err
	}
	return merged, nil
}
