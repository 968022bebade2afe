package schema_test

import (
	"slices"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

const labelFile = "../examples/site/labels.csv"

// completeSetup creates a database with each kind of object that probrel stores.
var completeSetup = append(slices.Clip(sqltest.Pets),
	"UPDATE document SET html = '<a href=d1>leash</a> <a href=d4>dog</a>' WHERE url = 'd2'",
	"INSERT INTO probrel_file_link VALUES ('gone', 'c1', 'purrs', 1)", "INSERT INTO probrel_redirect VALUES ('old', 'c1')",
	"INSERT INTO label SELECT url, iif(class = 'cat', 'quiet', 'loud'), 1, 'noise' FROM label",
	classifySQL, "SELECT probrel_classify('task=noise', 'model=multinomial')",
	"SELECT probrel_evaluate('model=svm', 'folds=2')",
	"CREATE TABLE road (src TEXT, dst TEXT, prob REAL)", "INSERT INTO road VALUES ('a', 'b', 0.5), ('b', 'c', 0.5)",
	`SELECT probrel_run('roads', 'leaves(X) :- road(X, _); hops SUM(X, Z) :- road(X, Y) & road(Y, Z);
		reach(X, Y) :- road(X, Y); reach(X, Z) :- reach(X, Y) & road(Y, Z);')`,
	"CREATE TABLE owner (id INTEGER PRIMARY KEY, home TEXT)", "INSERT INTO owner VALUES (1, 'flat'), (2, 'farm'), (3, NULL)",
	"CREATE TABLE pet (id INTEGER PRIMARY KEY, owner_id REFERENCES owner, size TEXT)",
	"INSERT INTO pet VALUES (1, 1, 'small'), (2, 2, 'big'), (3, 3, 'big')",
	"SELECT probrel_run('homes.prm', 'pet.size <- owner_id.home;')",
	"SELECT probrel_import('"+labelFile+"', 'table=plain')",
)

// The queries that read each kind of object.
var (
	indexQueries = []string{"SELECT * FROM term_doc", "SELECT * FROM term_doc WHERE term = 'cat'", "SELECT * FROM probrel_field_doc"}
	autoQueries  = []string{predictSQL, "SELECT * FROM cpd_term", "SELECT * FROM cpd_idf", "SELECT * FROM probrel_explain('d2')"}
	bayesQueries = []string{"SELECT * FROM probrel_predict('dog', 'task=noise')", "SELECT * FROM cpd_multinomial_prior_noise"}
	roadQueries  = []string{"SELECT * FROM leaves", "SELECT * FROM hops", "SELECT * FROM reach WHERE x = 'a'"}
	homeQueries  = []string{"SELECT * FROM owner_home", "SELECT * FROM pet_size"}
)
