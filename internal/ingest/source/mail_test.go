package source

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/index/mail"
	"github.com/probrel/probrel/internal/index/page"
	"github.com/probrel/probrel/internal/ingest/source/columns"
)

const (
	envelope = "From a@b Mon May  4 10:00:00 2026\n"
	message  = "From: a\nSubject: s\n\nbody\n"
)

// decodedMessage has the date and the words of an imported message, which are separated by single spaces.
type decodedMessage struct{ Subject, Body, Date string }

func readMessages(t *testing.T, path string) (messages []decodedMessage) {
	t.Helper()
	batch, err := readBatch(t, newFiles(path))
	if err != nil || batch.Warnings != nil {
		t.Fatal(err, batch.Warnings)
	}
	for _, imported := range batch.Pages {
		parsed, _ := mail.Parse(imported.Value("text").String())
		if parsed.HTML {
			parsed.Body = page.Parse(parsed.Body).Text
		}
		messages = append(messages, decodedMessage{parsed.Subject, strings.Join(strings.Fields(parsed.Body), " "), imported.Value("date").String()})
	}
	return messages
}

func TestMalformedMIMEKeepsItsText(t *testing.T) {
	actualBySubject := map[string]string{}
	for _, decoded := range readMessages(t, "testdata/mime.mbox") {
		actualBySubject[decoded.Subject] = strings.ReplaceAll(decoded.Body, " word ", " ") + decoded.Date
	}
	for subject, expected := range map[string]string{
		"b64 trailing space": "hello world", "b64 junk char": "first line of the text o second line",
		"qp bad": "a=b price = 5 =ZZ then more words last line", "boundary unquoted eq": "hello body", "ct comment": "café", "cte comment": "hello",
		"rfc822 forward": "fyi in inner words", "mixed html + list footer": "the real message Mailing list footer", "안녕": "안녕",
		"lang tag": "x", "é": "split", "hello": "nopad", "latin1 w/ 1252": "cœur don’t", "utf7": "café", "flowed": "extraordinary",
		"date EST": "x2024-01-02T03:00:00Z", "date PDT": "x2024-07-02T05:00:00Z", "date 55": "x1999-07-01T22:00:00Z",
		"part bad header": "no blank line body", "cp1252 alias": "café", "sjis": "日本", "name w spaces": "café",
	} {
		if actual := actualBySubject[subject]; actual != expected {
			t.Errorf("%s: actual %q; expected %q", subject, actual, expected)
		}
	}
	if actual := actualBySubject["qp longline"]; !strings.HasSuffix(actual, "last line") {
		t.Errorf("a long quoted-printable line ends the body: %.40q", actual)
	}
}

func TestCharactersSplitAcrossEncodedWordsAreJoined(t *testing.T) {
	var subjects []string
	for _, decoded := range readMessages(t, "testdata/split-words.mbox") {
		subjects = append(subjects, decoded.Subject)
	}
	if actual, expected := strings.Join(subjects, "|"), "会議の予定について|café crème|会议安排通知|Größe"; actual != expected {
		t.Errorf("actual %s; expected %s", actual, expected)
	}
}

func TestMailIsLabelledWithItsFolder(t *testing.T) {
	writeFiles(t, map[string]string{
		"maildir/cur/1": message, "maildir/tmp/2": message, "maildir/.Work.Bills/new/3": message,
		"local/Lists.sbd/Go": envelope + message, "local/Old.MBOX/mbox": envelope + message + envelope + message,
		"spam/1.": message, "spam/2.ab": envelope + message,
	})
	checkLabels(t, newFiles("maildir", "local", "spam"), "local/Lists.sbd/Go:1=Lists/Go local/Old.MBOX/mbox:1=Old local/Old.MBOX/mbox:2=Old "+
		"maildir/.Work.Bills/new/3=Work/Bills spam/1.=spam spam/2.ab=spam")
	checkColumns(t, Files{Paths: []string{"spam"}, Choices: columns.Overrides{As: columns.Pages}}, []string{}, "page spam/1.", "page spam/2.ab")
	checkColumns(t, newFiles("maildir"), []string{}, "page maildir/cur/1", "page maildir/.Work.Bills/new/3", "label maildir/.Work.Bills/new/3 Work/Bills 1")
}

func TestDeletedMessagesAreSkipped(t *testing.T) {
	const skipped = "skip 1 a message that is marked as deleted"
	checkColumns(t, newFiles("testdata/thunderbird"), []string{}, "page thunderbird/Bills:1", "page thunderbird/Inbox:2", skipped,
		"label thunderbird/Bills:1 Bills 1", "label thunderbird/Inbox:2 Inbox 1",
		"redirect mid:m1@a.example thunderbird/Bills:1", "redirect mid:m2@a.example thunderbird/Inbox:2")
	checkRecords(t, writeFile(t, envelope+"X-Status: AD\n"+message), skipped)
	writeFiles(t, map[string]string{"maildir/cur/1;2,ST": message})
	checkRecords(t, newFiles("maildir"), skipped)
}

func TestAppleMailFilesOmitTheirPropertyList(t *testing.T) {
	formatEMLX := func(flags int) string {
		return fmt.Sprintf("%-10d\n%s<?xml version=\"1.0\"?><plist><dict><key>flags</key>\n<integer>%d</integer></dict></plist>", len(message), message, flags)
	}
	const directory = "V10/Account/Work.mbox/Bills.mbox/0A1B2C3D-0000-4000-8000-0123456789AB/Data/1/Messages/"
	writeFiles(t, map[string]string{directory + "1.emlx": formatEMLX(1), directory + "2.emlx": formatEMLX(3)})
	checkColumns(t, newFiles("V10"), []string{"text"}, "page "+directory+"1.emlx text="+strings.TrimSpace(message),
		"label "+directory+"1.emlx Work/Bills 1", "skip 1 a message that is marked as deleted")
}

func TestGmailLabelsReplaceTheFileNameAndAreNotText(t *testing.T) {
	checkLabels(t, newFiles("testdata/takeout.mbox"), "takeout.mbox:1=Bills takeout.mbox:2=Travel")
	writeFiles(t, map[string]string{"Spam.mbox": envelope + "X-Gmail-Labels: Spam,Category Promotions\n" + message +
		envelope + "X-Gmail-Labels: =?UTF-8?Q?Ge=C3=B6ffnet,B=C3=BCro/Rechnungen?=,\"a,\n b\"\n" + message})
	checkLabels(t, newFiles("Spam.mbox"), "Spam.mbox:1=Spam Spam.mbox:2=Büro/Rechnungen Spam.mbox:2=a, b")
	if batch, _ := readBatch(t, newFiles("Spam.mbox")); batch.Pages[1].Value("text").String() != message {
		t.Errorf("actual %v", batch.Pages[1])
	}
}

func TestUndeclaredMailCharsetIsReportedOrTakenFromTheOption(t *testing.T) {
	files := writeFile(t, "From: a\nSubject: caf\xe9\n\nb")
	checkColumns(t, files, []string{"title"}, "page f title=caf\ufffd", "note f: the text is not UTF-8 and declares no char")
	files.Encoding = "latin1"
	checkColumns(t, files, []string{"title"}, "page f title=café")
}
