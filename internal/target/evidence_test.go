package target_test

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

const itemTable = "CREATE TABLE item (id INTEGER PRIMARY KEY, x, y, kind)"

// In each case the label is a function of one kind of evidence, so the expected accuracy is near 1.
func TestEachKindOfEvidenceIsLearned(t *testing.T) {
	for name, c := range map[string]struct {
		statements []string
		topFeature string
	}{
		"interaction of numbers":    {[]string{itemTable, "INSERT INTO item SELECT n, a, b, (a > 400) = (b > 500) FROM number"}, ""},
		"numbers stored as text":    {[]string{itemTable, "INSERT INTO item SELECT n, a || '.5', b, a > 400 FROM number"}, "x"},
		"many categories":           {[]string{itemTable, "INSERT INTO item SELECT n, 'c' || (a % 50), b, a % 50 % 3 FROM number"}, "x"},
		"terms":                     {[]string{itemTable, "INSERT INTO item SELECT n, printf('w%d topic%d w%d', b, a % 3, c), b, a % 3 FROM number"}, "x"},
		"numbers with placeholders": {[]string{itemTable, "INSERT INTO item SELECT n, iif(a < 200, 'NA', a + 0.5), b, a < 200 OR a > 700 FROM number"}, "x"},
		"text with a stray blob":    {[]string{itemTable, "INSERT INTO item SELECT n, iif(n = 1, x'ff00', printf('w%d topic%d', b, a % 3)), b, a % 3 FROM number"}, "x"},
		"dates with a placeholder": {[]string{itemTable,
			"INSERT INTO item SELECT n, iif(n = 1, 'unknown', date('2020-01-01', a || ' days')), b, strftime('%w', '2020-01-01', a || ' days') IN ('0', '6') FROM number"}, "x"},
		"composite keys that share their last column": {[]string{
			"CREATE TABLE site (code, tenant, size, PRIMARY KEY (code, tenant))", "INSERT INTO site SELECT n, 1, a FROM number",
			"CREATE TABLE team (code, tenant, size, PRIMARY KEY (code, tenant))", "INSERT INTO team SELECT n, 1, b FROM number",
			`CREATE TABLE item (id INTEGER PRIMARY KEY, site, team, tenant, kind,
				FOREIGN KEY (site, tenant) REFERENCES site, FOREIGN KEY (team, tenant) REFERENCES team, FOREIGN KEY (site, tenant) REFERENCES site)`,
			"INSERT INTO item SELECT n, n, n, 1, a > 500 FROM number",
		}, "site.size"},
		"weekday": {[]string{itemTable,
			"INSERT INTO item SELECT n, date('2020-01-01', a || ' days'), b, strftime('%w', '2020-01-01', a || ' days') IN ('0', '6') FROM number"}, "x"},
		"referenced row": {[]string{
			"CREATE TABLE owner (id INTEGER PRIMARY KEY, size)", "INSERT INTO owner SELECT n, a FROM number",
			"CREATE TABLE item (id INTEGER PRIMARY KEY, owner TEXT REFERENCES owner, kind)", "INSERT INTO item SELECT n, n, a > 500 FROM number",
		}, "owner.size"},
		"text of referring rows": {[]string{
			itemTable, "INSERT INTO item SELECT n, b, c, a % 2 FROM number",
			"CREATE TABLE note (item REFERENCES item, body)",
			"INSERT INTO note SELECT n, printf('w%d topic%d', b, a % 2) FROM number UNION ALL SELECT n, 'thanks w' || c FROM number",
		}, "mode(note(item).body)"},
		"composite key": {[]string{
			"CREATE TABLE site (region TEXT, code INT, size, PRIMARY KEY (code, region)) WITHOUT ROWID",
			"INSERT INTO site SELECT 'r' || (n % 3), n / 3, a FROM number",
			"CREATE TABLE item (id INTEGER PRIMARY KEY, site_code, site_region, kind, FOREIGN KEY (site_code, site_region) REFERENCES site)",
			"INSERT INTO item SELECT n, n / 3, 'r' || (n % 3), a > 500 FROM number",
		}, "site_region.size"},
		"labels around a cycle of keys": {[]string{
			"CREATE TABLE item (id INTEGER PRIMARY KEY, first REFERENCES item, second REFERENCES item, kind)",
			`INSERT INTO item SELECT n, (n - 1) / 10 * 10 + n % 10 + 1, (n - 1) / 10 * 10 + (n + 2) % 10 + 1,
				(SELECT a % 3 FROM number AS leader WHERE leader.n = (number.n - 1) / 10 + 1) FROM number`,
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			db := sqltest.New(t)
			createNumbers(db, 600)
			db.MustExec(c.statements...)
			hideLabels(db)
			classifyItems(db)
			expectAccuracy(db, 0.94)
			if c.topFeature != "" {
				db.ExpectRows("SELECT feature FROM cpd_feature ORDER BY importance DESC LIMIT 1", c.topFeature)
			}
		})
	}
}

func TestEmbeddingsAreReadFromJSONAndFloat32Blobs(t *testing.T) {
	for name, encode := range map[string]func([]float32) any{
		"json": func(vector []float32) any { text, _ := json.Marshal(vector); return string(text) },
		"blob": func(vector []float32) any { blob, _ := binary.Append(nil, binary.LittleEndian, vector); return blob },
	} {
		t.Run(name, func(t *testing.T) {
			db, random := sqltest.New(t), rand.New(rand.NewPCG(1, 1))
			db.MustExec(itemTable)
			for id := range 400 {
				// The two means are 4 apart, so the Bayes accuracy is 0.977.
				vector, kind := make([]float32, 64), random.IntN(2)
				for i := range vector {
					vector[i] = float32(random.NormFloat64() + 0.5*float64(kind))
				}
				db.MustQuery("INSERT INTO item VALUES (?, ?, NULL, ?)", id, encode(vector), kind)
			}
			hideLabels(db)
			classifyItems(db)
			expectAccuracy(db, 0.93)
		})
	}
}

func TestIndependentTargetGetsItsPriors(t *testing.T) {
	db := sqltest.New(t)
	createNumbers(db, 2000)
	db.MustExec(
		"CREATE TABLE owner (id INTEGER PRIMARY KEY, size)", "INSERT INTO owner SELECT n, b FROM number WHERE n <= 200",
		"CREATE TABLE hub (id INTEGER PRIMARY KEY)", "INSERT INTO hub VALUES (0), (1), (2)",
		"CREATE TABLE item (id INTEGER PRIMARY KEY, owner REFERENCES owner, hub REFERENCES hub, size, body, kind)",
		"INSERT INTO item SELECT n, 1 + b % 200, c % 3, c, printf('w%d w%d', b, c), a < 300 FROM number",
		"CREATE TABLE note (item REFERENCES item, size)", "INSERT INTO note SELECT 1 + (b * 1000 + c) % 2000, c FROM number",
	)
	hideLabels(db)
	classifyItems(db)
	db.ExpectRows("SELECT DISTINCT class FROM item_kind_classification WHERE NOT labelled", "0")
	if deviation := queryFloat(db, "SELECT avg(abs(prob - 0.3)) FROM item_kind_posterior JOIN truth USING (id) WHERE class = 1"); deviation > 0.03 {
		t.Errorf("the probabilities differ from the prior 0.3 by %g on average, expected at most 0.03", deviation)
	}
}

// In each case x tells the label with an accuracy of 0.8, and a leak tells it exactly but only in the labelled rows.
func TestColumnsThatFollowTheAnswerAreLeftOutAndReported(t *testing.T) {
	for name, c := range map[string]struct {
		statements []string
		omitted    string
	}{
		"null":             {[]string{"UPDATE item SET y = 'agent' || kind"}, "item.y"},
		"empty text":       {[]string{"UPDATE item SET y = coalesce('agent' || kind, '')"}, "item.y"},
		"default text":     {[]string{"UPDATE item SET y = coalesce('agent' || kind, 'nobody')"}, "item.y"},
		"default number":   {[]string{"UPDATE item SET y = coalesce(100 * kind + id % 77 + 0.5, -1)"}, "item.y"},
		"zero":             {[]string{"UPDATE item SET y = coalesce(kind * id, 0)"}, "item.y"},
		"default phrase":   {[]string{"UPDATE item SET y = coalesce('agent no' || kind, 'no agent yet')"}, "item.y"},
		"free text":        {[]string{"UPDATE item SET y = printf('closed as kind%d no %d', kind, id) WHERE kind NOT NULL"}, "item.y"},
		"generated column": {[]string{"ALTER TABLE item ADD is_first AS (kind IS 1)"}, "item.is_first"},
		"foreign key": {[]string{
			"CREATE TABLE agent (id INTEGER PRIMARY KEY, desk)", "INSERT INTO agent VALUES (0, 'a'), (1, 'b')",
			"ALTER TABLE item ADD closed_by REFERENCES agent", "UPDATE item SET closed_by = kind",
		}, "item.closed_by"},
		"referring table": {[]string{
			"CREATE TABLE resolution (item REFERENCES item, outcome)", "INSERT INTO resolution SELECT id, 'o' || kind FROM item WHERE kind NOT NULL",
		}, "resolution"},
	} {
		t.Run(name, func(t *testing.T) {
			db := sqltest.New(t)
			createNumbers(db, 400)
			db.MustExec(
				"CREATE TABLE pair (id INTEGER PRIMARY KEY)", "INSERT INTO pair SELECT n FROM number",
				"CREATE TABLE item (id INTEGER PRIMARY KEY, x, y, pair REFERENCES pair, kind)",
				"INSERT INTO item SELECT n, (a % 2 = 1) = (b < 800), NULL, 1 + c % 400, a % 2 FROM number",
			)
			hideLabels(db)
			db.MustExec(c.statements...)
			if report := classifyItems(db); !strings.Contains(report, "left out "+c.omitted+": it is filled in the labelled rows") {
				t.Errorf("the report does not name %s:\n%s", c.omitted, report)
			}
			expectAccuracy(db, 0.72)
			if meanProb := queryFloat(db, "SELECT avg(prob) FROM item_kind_classification WHERE NOT labelled"); math.Abs(meanProb-0.8) > 0.07 {
				t.Errorf("the mean probability is %g, expected about 0.8", meanProb)
			}
		})
	}
}

func TestRowIDsAreNoEvidence(t *testing.T) {
	db := sqltest.New(t)
	createNumbers(db, 200)
	db.MustExec("CREATE TABLE item (id INTEGER PRIMARY KEY, serial, code INT UNIQUE, kind)", "INSERT INTO item SELECT n, 5000 + n, -7 * n, n > 100 FROM number")
	hideLabels(db)
	if report := classifyItems(db); !strings.Contains(report, "left out item.id, item.code, item.serial: it identifies the row") {
		t.Errorf("the report does not name the ids:\n%s", report)
	}
	db.ExpectRows("SELECT count(*), round(max(prob), 1) FROM item_kind_classification WHERE NOT labelled", "50 0.5")
}

func TestTargetThatIsAForeignKeyIsNotFollowed(t *testing.T) {
	db := sqltest.New(t)
	createNumbers(db, 200)
	db.MustExec(
		"CREATE TABLE kind (id INTEGER PRIMARY KEY, name)", "INSERT INTO kind VALUES (0, 'even'), (1, 'odd')",
		"CREATE TABLE item (id INTEGER PRIMARY KEY, x, kind REFERENCES kind)", "INSERT INTO item SELECT n, a % 2, a % 2 FROM number",
	)
	db.MustQuery("SELECT probrel_classify('target=item.kind')")
	db.ExpectRows("SELECT feature FROM cpd_feature", "x")
}

// Four labels are separable by an independent number one time in three.
func TestFewSeparableLabelsGiveModestProbabilities(t *testing.T) {
	db := sqltest.New(t)
	createNumbers(db, 100)
	db.MustExec(itemTable, "INSERT INTO item SELECT n, iif(n <= 4, n * 200, a), NULL, iif(n <= 4, n > 2, NULL) FROM number")
	classifyItems(db)
	if meanProb := queryFloat(db, "SELECT avg(prob) FROM item_kind_classification WHERE NOT labelled"); meanProb > 0.75 {
		t.Errorf("the mean probability is %g, expected at most 0.75", meanProb)
	}
}
