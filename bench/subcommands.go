package main

import "github.com/probrel/probrel/bench/harness"

// subcommand is one benchmark. With empty args, run prints all of its figures.
type subcommand struct {
	name, summary string
	run           func(b *harness.Bench, args []string) error
}

var subcommands = []subcommand{
	{"accuracy", "the default model on public data, compared with lxml, tf-idf and LinearSVC", benchmarkAccuracy},
	{"bm25", "BM25 queries by rules on 20 Newsgroups, compared with FTS5 ranking the same matches", benchmarkBM25},
	{"calibration", "each model's accuracy and calibration on WebKB and 20 Newsgroups", benchmarkCalibration},
	{"datalog", "recursion with no uncertainty, compared with a recursive CTE", benchmarkDatalog},
	{"enron", "micro / macro F1 on three Enron mailboxes, in the four splits of Martinez-Alvarez and Roelleke", benchmarkEnron},
	{"estimate", "coverage of the interval that evaluate gives after 200 labels from suggest: [SEEDS [DATASET...]]", benchmarkEstimate},
	{"extremes", "a page with 100,000 in-links, and 1,000 classes", benchmarkExtremes},
	{"formats", "CPU time and memory of importing the same pages from each format, at two sizes", benchmarkFormats},
	{"inference", "exact inference on random programs of seven families: [FAMILY [SIZE [SEEDS]]]", benchmarkInference},
	{"interfaces", "import, classify and read back, through the CLI, both Go drivers and the extension", benchmarkInterfaces},
	{"labelling", "the time from a label to the next page in probrel label, on WebKB and wcxb", benchmarkLabelling},
	{"largest", "inference at the largest sizes that take at most 30 seconds: [FAMILY]", benchmarkLargestPrograms},
	{"latency", "what a user waits for in a classified crawl: [wait|explain|skip-training|imports|join|suggest...]", benchmarkLatency},
	{"learning", "EM and the search for parents on 10,000 samples of alarm, compared with pyAgrum", benchmarkLearning},
	{"links", "the link classifiers and auto, with and without strengths, at three fractions of labelled pages", benchmarkLinkModels},
	{"lookup", "one row by its key, at two sizes", benchmarkLookup},
	{"networks", "every marginal of each Bayesian network, file read included, compared with pyAgrum", benchmarkNetworks},
	{"predict", "one probrel_predict, compared with scikit-learn on one document", benchmarkPredict},
	{"rules", "installing and reading a program of 1,000 rules", benchmarkLongProgram},
	{"safe", "a safe plan over a million rows, compared with handwritten SQL; one key at two sizes", benchmarkSafePlan},
	{"scale", "classify a synthetic crawl of PAGES pages (a million), and a tenth of it", benchmarkScale},
	{"school", "a relational model over REGISTRATIONS registrations (a million), and a tenth of them", benchmarkSchool},
	{"seeds", "novelty, similar and keywords on 20 Newsgroups, and novelty on clinc150: [PROTOCOL...]", benchmarkSeeds},
	{"short-texts", "accuracy, calibration and time on banking77, clinc150 and trec, compared with tf-idf and LinearSVC; a named set also runs with all labels", benchmarkShortTexts},
	{"sites", "auto on modern pages, on Cora as HTML with and without a menu, and on two manuals, with each ablation", benchmarkSites},
	{"spark", "WebKB on a Spark master and two workers, compared with SQLite, and again with a worker killed", benchmarkSpark},
	{"suggest", "accuracy on WebKB's test half, from labels that suggest selects in the other half and from random ones", benchmarkSuggest},
	{"targets", "a column of each public database, compared with Featuretools and LightGBM: [DATABASE...]", benchmarkTargets},
	{"target-scale", "a column of a million synthetic rows with ten million related rows, and a tenth of them", benchmarkTargetScale},
	{"text", "text models on 20 Newsgroups, from CSV to predictions, compared with pandas and scikit-learn", benchmarkTextModels},
	{"update", "reindex after 1% of the pages change", benchmarkUpdate},
}
