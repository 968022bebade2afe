package identity_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestFilesWithOneNameKeepSeparatePages(t *testing.T) {
	runOnEachHost(t, func(f fixture) {
		f.importFile("jan/reviews.csv", "text,label\nloud fan,bad\nbright lamp,good\n")
		report := f.importFile("feb/reviews.csv", "text\nsoft chair\n")
		f.expectReport(report, "reviews.csv:1 are stored as feb/reviews.csv:1")
		f.importFile("labels.csv", "url,label\nfeb/reviews.csv:1,fine\n")
		for _, paths := range [][]string{{"jan/reviews.csv"}, {"feb/reviews.csv"}, {"feb/reviews.csv", "jan/reviews.csv"}} {
			f.mustImport(paths...)
			f.ExpectRows(pagesSQL, "reviews.csv:1 loud fan; reviews.csv:2 bright lamp; feb/reviews.csv:1 soft chair")
			f.ExpectRows(labelsSQL, "bad loud fan; fine soft chair; good bright lamp")
		}
	})
}

func TestLabelKeysThatFitTwoSourcesAreAnError(t *testing.T) {
	runOnEachHost(t, func(f fixture) {
		f.importFile("jan/a.csv", "text,label\nloud fan,bad\n")
		f.writeFile("feb/a.csv", "text\nsoft chair\n")
		f.writeFile("labels.csv", "url,label\na.csv:1,good\n")
		f.expectImportError("--key-prefix feb/", "labels.csv", "feb/a.csv")
		f.mustImport("feb/a.csv")
		f.mustImport("labels.csv", "key_prefix=feb/")
		f.ExpectRows(labelsSQL, "bad loud fan; good soft chair")

		f.writeFile("labels.csv", "url,label\na.csv:1,awful\nfeb/a.csv:1,great\n")
		f.mustImport("feb/a.csv", "labels.csv")
		f.ExpectRows(labelsSQL, "awful loud fan; great soft chair")
	})
}

func TestStandardInputIsIdentifiedByContent(t *testing.T) {
	runOnEachHost(t, func(f fixture) {
		if strings.HasSuffix(f.T.Name(), "/extension") {
			return // That host is another process, and reads its requests from standard input.
		}
		f.importStdin("text,label\nloud fan,bad\n")
		f.importStdin("text,label\nsoft chair,good\n")
		f.importStdin("text,label\nloud fan,awful\nred rug,fine\n")
		f.ExpectRows(pagesSQL, "stdin:1 loud fan; 2/stdin:1 soft chair; stdin:2 red rug")
		f.ExpectRows(labelsSQL, "awful loud fan; fine red rug; good soft chair")
	})
}

func TestMailboxesWithOneNameKeepSeparateMessages(t *testing.T) {
	runOnEachHost(t, func(f fixture) {
		f.importFile("ann/inbox.mbox", formatMbox("lunch", "rent"))
		reply := "From: bo@example.org\nSubject: reply\nMessage-ID: <r@example.org>\nIn-Reply-To: <trip@example.org>\n\nyes\n"
		f.importFile("bo/inbox.mbox", formatMbox("trip")+mboxSeparator+reply)
		f.ExpectRows(titlesSQL, "inbox.mbox:1 lunch; inbox.mbox:2 rent; bo/inbox.mbox:1 trip; bo/inbox.mbox:2 reply")
		f.ExpectRows("SELECT origin, destination FROM link", "4 3")
	})
}

func TestLabelsStayWithContentWhenRowsShift(t *testing.T) {
	for _, isMigrated := range []bool{false, true} {
		runOnEachHost(t, func(f fixture) {
			f.importFile("a.csv", "text\nloud fan\nbright desk lamp\nsoft chair\n")
			f.importFile("work.mbox", formatMbox("lunch", "rent", "trip"), "as=pages")
			f.importFile("labels.csv", "url,label\na.csv:1,fan\na.csv:2,lamp\nwork.mbox:1,lunch\nwork.mbox:2,rent\n")
			if isMigrated {
				f.removeSources()
			}
			report := f.importFile("a.csv", "text\nred rug\nloud fan\nbright desk lamp indeed\nsoft chair\n")
			f.expectReport(report, "imported 4 pages (1 new)")
			f.expectReport(report, "the record at a.csv:1 has the key a.csv:4")
			f.importFile("work.mbox", formatMbox("rent", "trip", "tax"), "as=pages")
			f.ExpectRows(labelsSQL, "fan loud fan; lamp bright desk lamp indeed; lunch lunch; rent rent")
			f.ExpectRows("SELECT url FROM document WHERE id > 6 ORDER BY url", "a.csv:4; work.mbox:4")
		})
	}
}

func TestMigratedPagesAreNotOverwrittenByAnotherFile(t *testing.T) {
	runOnEachHost(t, func(f fixture) {
		f.importFile("jan/a.csv", "text,label\nloud fan,bad\n")
		f.removeSources()
		f.importFile("feb/a.csv", "text\nsoft chair\n")
		f.mustImport("jan/a.csv")
		f.ExpectRows(pagesSQL, "a.csv:1 loud fan; feb/a.csv:1 soft chair")
	})
}

func TestMigratedMessageMatchesByMessageID(t *testing.T) {
	runOnEachHost(t, func(f fixture) {
		f.importFile("work.mbox", formatMbox("lunch"))
		f.removeSources()
		f.MustExec("UPDATE document SET text = replace(text, 'about lunch', 'list footer')")
		f.mustImport("work.mbox")
		f.ExpectRows("SELECT url, instr(text, 'about lunch') > 0 FROM document", "work.mbox:1 1")
	})
}

func TestRowsFromOneTemplateAreNotEditsOfEachOther(t *testing.T) {
	runOnEachHost(t, func(f fixture) {
		const row = "your order has been shipped to %s\n"
		f.importFile("a.csv", "text\n"+fmt.Sprintf(row+row+row, "Oslo", "Lima", "Rome"))
		report := f.importFile("a.csv", "text\n"+fmt.Sprintf(row+row+row, "Oslo", "Lima", "Kyiv"))
		f.expectReport(report, "a.csv no longer contains 1 page of an earlier import, such as a.csv:3")
		f.ExpectRows("SELECT url, substr(text, -4) FROM document WHERE id > 2", "a.csv:3 Rome; a.csv:4 Kyiv")
	})
}

func TestOtherColumnsDistinguishRowsWithEqualText(t *testing.T) {
	runOnEachHost(t, func(f fixture) {
		f.importFile("a.csv", "text,author\nfine,ann\nfine,bo\n")
		f.importFile("a.csv", "text,author\nfine,bo\nfine,anne\n")
		f.ExpectRows("SELECT url, author FROM document ORDER BY id", "a.csv:1 anne; a.csv:2 bo")
	})
}

func TestMovedFileUpdatesItsOwnPages(t *testing.T) {
	runOnEachHost(t, func(f fixture) {
		f.importFile("jan/a.csv", "text\nloud fan\nbright lamp\n")
		f.importFile("feb/a.csv", "text\nsoft chair\nred rug\n")
		f.importFile("archive/a.csv", "text\nsoft chair\nred rug\nold clock\n")
		f.ExpectRows("SELECT url FROM document ORDER BY id", "a.csv:1; a.csv:2; feb/a.csv:1; feb/a.csv:2; feb/a.csv:3")
	})
}

func TestKeyOfDeletedPageIsReservedForItsContent(t *testing.T) {
	runOnEachHost(t, func(f fixture) {
		f.importFile("a.csv", "text,label\nloud fan,bad\n")
		f.importFile("a.csv", "text\nsoft chair\n", "replace=true")
		f.importFile("b/a.csv", "text\nred rug\n", "replace=true")
		f.ExpectRows(labelsSQL, "bad NULL")
		f.importFile("a.csv", "text\nsoft chair\nloud fan\n", "replace=true")
		f.ExpectRows(pagesSQL, "a.csv:2 soft chair; a.csv:1 loud fan")
	})
}

func TestRenamedMaildirMessageIsOnePage(t *testing.T) {
	runOnEachHost(t, func(f fixture) {
		f.writeFile("mail/new/100.host", formatMessage("lunch", "soup"))
		f.writeFile("mail/.Bills/cur/200.host:2,S", formatMessage("rent", "due"))
		f.mustImport("mail")
		f.moveFile("mail/new/100.host", "mail/cur/100.host:2,S")
		f.moveFile("mail/.Bills/cur/200.host:2,S", "mail/.Paid/cur/200.host:2,RS")
		f.expectReport(f.mustImport("mail"), "imported 2 pages (0 new)")
		f.ExpectRows(labelsSQL, "Paid rent")
	})
}

// The file is larger than the buffer of the resolver, and the edited row is read before most unchanged ones.
func TestLargeFileIsMatchedAcrossWindows(t *testing.T) {
	t.Chdir(t.TempDir())
	f := newFixture(t)
	var rows strings.Builder
	for i := range 40 {
		fmt.Fprintf(&rows, "row%d,%s\n", i, strings.Repeat("x", 1<<20))
	}
	f.importFile("a.csv", "text,padding\nloud old fan,\n"+rows.String())
	f.importFile("a.csv", "text,padding\nred rug,\nloud old ceiling fan,\n"+rows.String())
	f.ExpectRows("SELECT url, text FROM document WHERE id = 1 OR id > 40", "a.csv:1 loud old ceiling fan; a.csv:41 row39; a.csv:42 red rug")
}

func TestSimilarRowOfTheNextExportIsNotAnEdit(t *testing.T) {
	runOnEachHost(t, func(f fixture) {
		f.importFile("a.csv", "text,label\nthe battery life is good,battery\nscreen cracked,screen\nfast shipping,shipping\nwould not buy again,buy\n")
		f.importFile("a.csv", "text\ncolour faded\nthe battery life is bad\nwould buy again\nsmells odd\n")
		f.ExpectRows(labelsSQL, "battery the battery life is good; buy would not buy again; screen screen cracked; shipping fast shipping")
		f.ExpectRows("SELECT count(*) FROM document", "8")
	})
}

func TestEditOfEveryRowUpdatesInPlace(t *testing.T) {
	runOnEachHost(t, func(f fixture) {
		f.importFile("a.csv", "text\nloud fan\nbright lamp\nsoft chair\n")
		f.expectReport(f.importFile("a.csv", "text\nloud ceiling fan\nbright desk lamp\nsoft old chair\n"), "imported 3 pages (0 new)")
	})
}
