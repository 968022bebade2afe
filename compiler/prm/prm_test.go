package prm_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/probrel/probrel/compiler"
	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/compiler/load"
	"github.com/probrel/probrel/compiler/syntax"
)

// mockCatalog maps each table to its columns after id. A > marks a foreign key.
type mockCatalog map[string]string

var tables = mockCatalog{
	"author":  "field age mentor>author",
	"paper":   "topic year author_id>author venue",
	"cites":   "citing>paper cited>paper prob_rel",
	"review":  "paper_id>paper author_id>author score value",
	"venue":   "rank",
	"support": "bin",
}

func (l mockCatalog) Names() ([]string, error) { return slices.Sorted(maps.Keys(l)), nil }

func (l mockCatalog) Table(name string) (*check.Table, error) {
	name = strings.ToLower(name)
	if l[name] == "" {
		return nil, nil
	}
	table := &check.Table{Name: name, Primary: []string{"id"}, Keys: [][]string{{"id"}}, Rowid: true}
	for field := range strings.FieldsSeq("id " + l[name]) {
		column, target, refers := strings.Cut(field, ">")
		table.Columns = append(table.Columns, check.Column{Name: column, Affinity: check.Affinity(len(column) % 3)})
		if refers {
			table.ForeignKeys = append(table.ForeignKeys, check.ForeignKey{Column: column, Table: target})
		}
	}
	return table, nil
}

func compileModel(text string) (*compiler.Program, error) {
	source, err := load.ParseText(context.Background(), "m.prm", text)
	if err != nil {
		return nil, err
	}
	source.Model.Name = "m"
	return compiler.Compile(source, tables)
}

// invalidModels maps a model to its expected error. A ^ marks the expected position.
var invalidModels = map[string]string{
	"paper.topic <- ^venue.rank;":                                                 "the slot venue leads nowhere",
	"paper.topic <- ^year.rank;":                                                  "the slot paper.year is no foreign key",
	"cites.prob_rel <- ^paper.topic;":                                             "the slot cites.paper is ambiguous: it may be cited (to paper), citing (to paper)",
	"paper.topic <- mode(^cites.prob_rel);":                                       "the slot cites is ambiguous, as cited, citing all refer to paper",
	"paper.topic <- ^review(paper_id).score;":                                     "the slot review(paper_id) reaches many rows",
	"paper.topic <- author_id.^paper.year;":                                       "the slot paper reaches many rows",
	"paper.topic <- mode(review(^author_id).score);":                              "the slot review.author_id refers to author, not to paper",
	"paper.topic <- mode(^review);":                                               "the slot review gives rows, not values",
	"paper.topic <- ^total(review.score);":                                        "total is not an aggregate",
	"paper.topic <- *^, year;":                                                    "* must be the last parent",
	"exists cites(citing, cited) <- ^*;":                                          "* is not supported",
	"paper.topic <- mode(review.score ^= 1);":                                     "only count and any take a test",
	"paper.topic <- any(review) ^AT (2);":                                         "any is only 0 or 1",
	"paper.topic <- ^topic;":                                                      "cannot be its own parent",
	"paper.topic <- year, ^year;":                                                 "a parent twice",
	"paper.topic <- ^yaer;":                                                       "did you mean year?",
	"^papers.topic;":                                                              "did you mean paper?",
	"paper.topic; ^paper.topic <- year;":                                          "has two statements",
	"paper.topic <- year^":                                                        "the model ends where it needs ;",
	"paper.topic ^:- year;":                                                       "expected ;",
	"bin paper.year AT (3, ^2);":                                                  "in ascending order",
	"bin paper.year INTO ^1;":                                                     "from 2 to 100",
	"support cites(citing, ^citing);":                                             "both ends of the link",
	"support cites(citing, cited); author.age <- ^cites.topic;":                   "joins paper with paper, not with author",
	"exists cites(citing, cited) <- ^prob_rel;":                                   "start this parent with the slot citing or cited",
	"reference paper.^venue BY rank;":                                             "the slot paper.venue is no foreign key",
	"reference cites.cited BY topic; paper.year <- count(^cites(cited));":         "cannot be followed backwards",
	"reference ^paper.author_id BY field <- topic; paper.topic <- author_id.age;": "chosen by a column that depends on it",
}

func TestErrorsReportSlotAndPosition(t *testing.T) {
	for text, expected := range invalidModels {
		_, err := compileModel(strings.Replace(text, "^", "", 1))
		var syntaxError *syntax.Error
		if !errors.As(err, &syntaxError) || !strings.Contains(syntaxError.Message, expected) || syntaxError.Pos.Offset != strings.Index(text, "^") {
			t.Errorf("%s\n actual: %v\nexpected: %s", text, err, expected)
		}
	}
}

// validModels maps a model to the expected columns of its first CPD.
var validModels = map[string]string{
	"\ufeff# saved on Windows\r\nPAPER.\"Topic\" <- Author.`field`;\r\n":                            "field value",
	"author.field <- mentor.field, mentor.mentor.field, age; bin author.age AT (-1.5, 40);":         "value",
	"author.field <- mentor.field, mentor.mentor.field, count(paper.review.score = 'top') AT (2);":  "mentor_field mentor_mentor_field count_score_top value",
	"paper.venue REFERENCES venue(id); paper.topic <- venue.rank, mean(review.value), any(review);": "rank mean_value any_review value",
	"review.score <- value; bin support.bin INTO 3; support.id;":                                    "value",
	"review.score <- value;": "parent_value value",
	"paper.topic <- sum(review.score), count(review.score<-1), any(review.value <> a), *;":         "sum_score count_score_lt_-1 any_value_ne_a value",
	"support cites(citing, cited) STRENGTH prob_rel; paper.topic <- author_id.field, cites.topic;": "field value",
	"exists cites(citing, cited) <- citing.topic, cited.topic;":                                    "citing_topic cited_topic value",
	"reference cites.cited BY topic <- citing.topic; cites.prob_rel <- cited.author_id.age;":       "topic value",
}

func TestCPDColumnsAreNamedAfterParents(t *testing.T) {
	for text, expected := range validModels {
		if program, err := compileModel(text); err != nil {
			t.Error(err)
		} else if actual := strings.Join(program.Model.CPDs[0].Columns, " "); actual != expected {
			t.Errorf("%s\n actual: %s\nexpected: %s", text, actual, expected)
		}
	}
}

func TestDrawShowsTablesAndDependencies(t *testing.T) {
	program, err := compileModel("support cites(citing, cited); paper.topic <- mode(review.score), cites.topic; exists cites(citing, cited) <- cited.topic;")
	if err != nil {
		t.Fatal(err)
	}
	drawing := program.Model.Draw()
	for part, count := range map[string]int{"->": 3, "subgraph": 3, `label="mode review"`: 1, `label="cited"`: 1, "dashed": 1, "diamond": 1} {
		if strings.Count(drawing, part) != count {
			t.Errorf("expected %d of %s in\n%s", count, part, drawing)
		}
	}
}

// FuzzModel checks that every error has a position in the model, never in its generated rules.
func FuzzModel(f *testing.F) {
	f.Add("0\r0")
	for _, seeds := range []map[string]string{validModels, invalidModels} {
		for text := range seeds {
			f.Add(strings.Replace(text, "^", "", 1))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		program, err := compileModel(text)
		if err == nil {
			_, err = program.FormatScript(compiler.Target{Name: "m", Dialect: dialect.SQLite})
			program.Model.Draw()
		}
		var syntaxError *syntax.Error
		if err != nil && (!errors.As(err, &syntaxError) || syntaxError.Pos.File == nil || syntaxError.Pos.File.Name != "m.prm" || err.Error() == "") {
			t.Fatal(err)
		}
	})
}
