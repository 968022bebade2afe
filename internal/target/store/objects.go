package store

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// CrawlTaskPrefix precedes the name of a crawl's task in the tables, so that it cannot equal a target's. The views omit it.
const CrawlTaskPrefix = "\x01"

// The views over the models of all targets.
const (
	featureViewBody = `(task, feature, importance) AS
SELECT ltrim(task, char(1)), feature, importance FROM probrel_target_feature`
	treeViewBody = `(task, tree, node, feature, threshold, left_node, right_node, missing_node, class, logit) AS
SELECT ltrim(n.task, char(1)), n.tree, n.node, n.feature, n.threshold, n.left_node, n.right_node, n.missing_node, c.class, CAST(l.value AS REAL)
FROM probrel_target_node AS n
CROSS JOIN json_each(n.logits) AS l
CROSS JOIN probrel_target_class AS c ON c.task = n.task AND c.position = l.key`
)

// markerPrefix starts the comment by which probrel recognises the objects that it created for a target.
const markerPrefix = "/* probrel target "

func formatMarker(taskID int64) string { return markerPrefix + strconv.FormatInt(taskID, 10) + " */" }

// Object is a table or view that belongs to one task or, if TaskID is 0, to all.
type Object struct {
	Kind, Name string
	TaskID     int64
	// Body is the SQL after the name.
	Body string
}

// CreateOrReplace fails if the name belongs to anything but an earlier version of the object.
func (o Object) CreateOrReplace(db *schema.DB) error {
	marker := formatMarker(o.TaskID)
	definition := " " + marker + " " + o.Body
	existing, err := findObject(db, o.Name)
	switch {
	case err != nil:
		return err
	case existing == nil:
	case strings.HasSuffix(existing[1].String(), definition):
		return nil
	case !strings.Contains(existing[1].String(), marker):
		return fmt.Errorf("this database already has a %s named %q; give probrel's views a prefix, as with --prefix pr_ (in SQL, 'prefix=pr_')", existing[0], o.Name)
	default:
		if err := host.Exec(db.Conn, "DROP "+o.Kind+" "+host.QuoteIdentifier(db.Schema, o.Name)); err != nil {
			return err
		}
	}
	return host.Exec(db.Conn, "CREATE "+o.Kind+" "+host.QuoteIdentifier(db.Schema, o.Name)+definition)
}

// findObject returns the type and the SQL of the table, view or index name, or nil.
func findObject(db *schema.DB, name string) ([]value.Value, error) {
	rows, err := host.QueryAll(db.Conn, "SELECT type, sql FROM "+host.QuoteIdentifier(db.Schema, "sqlite_master")+" WHERE name = ? COLLATE NOCASE AND type != 'trigger'", value.Text(name))
	if len(rows) == 0 {
		return nil, err
	}
	return rows[0], err
}
