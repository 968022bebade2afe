package sqlfuncs

import (
	"github.com/probrel/probrel/internal/catalog"
	"github.com/probrel/probrel/internal/sqlite/eponymous"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/schema"
)

// tableModules are the modules of term_doc, cpd_* and the predicates of installed programs.
var tableModules = []host.Module{
	{Name: "probrel", Connect: catalog.Connect},
	{Name: "probrel_term_doc", Connect: connectTermDoc},
	{Name: "probrel_fields", Connect: connectFields},
	{Name: "probrel_site_inputs", Connect: connectSiteInputs},
	{Name: "probrel_cpd_term", Connect: connectCPDTerm},
}

// shippedModelColumns has the key columns of the tables that the shipped rule models define for the default task.
// A connection needs them before it can read the database. A test in package schema compares them with the programs.
var shippedModelColumns = map[string][]string{
	"cpd_bernoulli_documents":     {"term TEXT", "class TEXT"},
	"cpd_bernoulli_prior":         {"class TEXT"},
	"cpd_flat_bn_class":           {"mode", "class TEXT"},
	"cpd_knn_idf":                 {"term TEXT"},
	"cpd_multinomial_likelihood":  {"term TEXT", "class TEXT"},
	"cpd_multinomial_prior":       {"class TEXT"},
	"cpd_multinomial_unseen":      {"class TEXT"},
	"cpd_prm_eu_continuous_prior": {"class TEXT"},
	"cpd_prm_eu_continuous_state": {"first TEXT", "second TEXT", "state"},
	"cpd_prm_eu_exists":           {"origin TEXT", "destination TEXT", "linked"},
	"cpd_prm_eu_prior":            {"class TEXT"},
	"cpd_prm_ru_against":          {"neighbour TEXT", "bin", "class TEXT"},
	"cpd_prm_ru_along":            {"neighbour TEXT", "bin", "class TEXT"},
	"cpd_prm_ru_prior":            {"class TEXT"},
	"cpd_turtle_croft_likelihood": {"term TEXT", "class TEXT"},
	"posterior_prm_ru_b_x":        {"doc NUMERIC", "class TEXT"},
	"posterior_prm_ru_b_y":        {"doc NUMERIC", "class TEXT"},
}

func registerEponymousTables(conn host.Conn) {
	defaultTables := schema.ListBuiltinTables()
	for name, columns := range shippedModelColumns {
		// The program and the predicate are resolved for each scan.
		defaultTables = append(defaultTables, eponymous.Definition{Name: name, Module: "probrel", Args: append([]string{"", ""}, columns...)})
	}
	eponymous.Init(conn, eponymous.Config{Modules: tableModules, ListTables: schema.ListVirtualTables, DefaultTables: defaultTables})
}
