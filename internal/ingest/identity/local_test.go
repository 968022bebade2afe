package identity_test

import "testing"

func TestConflictingIDsAreAnError(t *testing.T) {
	for _, header := range []string{"id", "url"} {
		runOnEachHost(t, func(f fixture) {
			f.writeFile("train.csv", header+",text,label\n1,train text 1,x\n2,train text 2,y\n")
			f.writeFile("test.csv", header+",text\n1,test text 1\n")
			f.expectImportError("--key-prefix test/", "train.csv", "test.csv")
			f.mustImport("train.csv")
			f.expectImportError(`the key "1" already identifies a different page`, "test.csv")
			f.expectImportError("--update", "test.csv", "replace=true")

			f.mustImport("test.csv", "key-prefix=test/")
			f.importFile("test.csv", header+",text\n1,rewritten\n")
			f.ExpectRows(pagesSQL, "1 train text 1; 2 train text 2; test/1 rewritten")

			report := f.importFile("fixes.csv", header+",text\n2,corrected\n", "update=true")
			f.expectReport(report, "replaced the content of 1 labelled page, such as 2")
			f.ExpectRows(labelsSQL, "x train text 1; y corrected")
		})
	}
}

func TestLabelOfDeletedPageRejectsAnotherFilesID(t *testing.T) {
	runOnEachHost(t, func(f fixture) {
		f.importFile("train.csv", "id,text,label\nd1,loud fan,x\n")
		f.MustExec("DELETE FROM document")
		f.writeFile("test.csv", "id,text\nd1,soft chair\n")
		f.expectImportError("--key-prefix", "test.csv")
	})
}

func TestFilesWithTheSameIDsMayDescribeTheSamePages(t *testing.T) {
	runOnEachHost(t, func(f fixture) {
		f.importFile("monday.csv", "id,text\n1,loud fan\n2,soft chair\n3,red rug\n")
		f.importFile("tuesday.csv", "id,text\n1,loud fan\n2,soft chair\n3,blue carpet\n4,lamp\n")
		f.importFile("titles.csv", "id,title\n1,Fan\n")
		f.ExpectRows("SELECT url, title, text FROM document", "1 Fan loud fan; 2 NULL soft chair; 3 NULL blue carpet; 4 NULL lamp")
	})
}

func TestDirectoriesOfTwoSitesKeepSeparatePages(t *testing.T) {
	for _, isMigrated := range []bool{false, true} {
		runOnEachHost(t, func(f fixture) {
			f.writeFile("bakery/index.html", "<p>Welcome to the bakery")
			f.writeFile("garage/index.html", "<p>Welcome to the garage <a href=cars.html>cars</a>")
			f.writeFile("garage/cars.html", "<p>Cars")
			f.mustImport("bakery")
			if isMigrated {
				f.removeSources()
			}
			f.expectReport(f.mustImport("garage"), "index.html are stored as garage/index.html")
			f.writeFile("garage/cars.html", "<p>Vans")
			for _, paths := range [][]string{{"garage"}, {"bakery"}, {"bakery", "garage"}, {"garage/cars.html"}} {
				f.mustImport(paths...)
				f.ExpectRows("SELECT url, substr(html, 4, 21) FROM document ORDER BY id",
					"index.html Welcome to the bakery; garage/cars.html Vans; garage/index.html Welcome to the garage")
			}
			f.ExpectRows("SELECT origin, destination FROM link", "3 2")
		})
	}
}

func TestCopiedDirectoryUpdatesTheSamePages(t *testing.T) {
	runOnEachHost(t, func(f fixture) {
		for _, directory := range []string{"old/site", "new/site", "other"} {
			f.writeFile(directory+"/a.html", "<p>Bread")
			f.writeFile(directory+"/b.html", "<p>Cake")
			f.writeFile(directory+"/c.html", "<p>"+directory)
		}
		f.mustImport("old/site")
		f.expectReport(f.mustImport("new/site"), "imported 3 pages (0 new)")
		f.expectImportError("--update", "other")
		f.expectReport(f.mustImport("other", "update=true"), "imported 3 pages (0 new)")
	})
}

func TestIDsConflictBetweenTextAndHTML(t *testing.T) {
	runOnEachHost(t, func(f fixture) {
		f.importFile("train.csv", "id,body,label\n1,loud fan,x\n")
		f.writeFile("test.csv", "id,body\n1,<p>soft chair</p>\n")
		f.expectImportError("--key-prefix test/", "test.csv")
		report := f.importFile("markup.csv", "id,html\n1,<nav>home shop cart help</nav><p>loud fan\n")
		f.expectReport(report, "imported 1 page (0 new)")
	})
}

func TestReassignedIDsOfLabelledPagesAreAnError(t *testing.T) {
	for _, rows := range []string{
		"1,loud fan\n2,soft chair\n3,red rug\n4,old clock\n5,bright lamp\n", // One row is inserted.
		"1,wet dog\n2,tall tree\n3,cold soup\n4,new bike\n",                 // All rows are different.
	} {
		runOnEachHost(t, func(f fixture) {
			f.importFile("a.csv", "id,text,label\n1,loud fan,x\n2,soft chair,\n3,red rug,\n4,bright lamp,y\n")
			f.writeFile("a.csv", "id,text\n"+rows)
			f.expectImportError("identify other rows than in the previous import", "a.csv")
			f.mustImport("a.csv", "key_prefix=new/")
			f.ExpectRows(labelsSQL, "x loud fan; y bright lamp")
		})
	}
}

func TestSameFileMayRewriteOrRelabelItsIDs(t *testing.T) {
	runOnEachHost(t, func(f fixture) {
		f.importFile("a.csv", "id,text,label\n1,loud fan,x\n2,soft chair,y\n")
		f.importFile("a.csv", "id,text\n1,noisy ventilator\n2,soft chair\n")
		f.importFile("a.csv", "id,text,label\n1,soft chair,y\n2,noisy ventilator,x\n")
		f.ExpectRows(labelsSQL, "x noisy ventilator; y soft chair")
		f.importFile("a.csv", "id,text\n1,seat\n2,blower\n", "update=true")
		f.ExpectRows(labelsSQL, "x blower; y seat")
	})
}
