package mail

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/probrel/probrel/internal/charset"
)

const multipart = "From: =?iso-8859-1?q?Ren=E9?= <rene@example.org>\r\n" +
	"To: a@example.org,\r\n\tb@example.org\r\nCC: c@example.org\r\n" +
	"Subject: =?utf-8?b?Q2Fmw6k=?= menu\r\nDate: Mon, 4 May 2026 10:00:00 +0200\r\n" +
	"Message-ID: <3@x>\r\nReferences: <1@x> <2@x>\r\n" +
	"X-Folder: secret\r\nX-Gmail-Labels: secret\r\na broken line\r\nNewsgroups: secret\r\n" +
	"Content-Type: multipart/alternative; boundary=b\r\n\r\n" +
	"--b\r\nContent-Type: text/plain; charset=koi8-r\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n=D3=D5=D0\r\n" +
	"--b\r\nContent-Type: text/html\r\n\r\n<p>soup</p>\r\n" +
	"--b\r\nContent-Disposition: attachment\r\n\r\nsecret\r\n--b--\r\n"

func flattenMessage(content string) (text string, isMail bool) {
	raw, isMail := NewRaw(content, new(charset.Decoder))
	if !isMail {
		return "", false
	}
	return raw.Flatten(), true
}

func TestParseDecodesAndOmitsFolderFields(t *testing.T) {
	expected := Message{Subject: "Café menu", From: "René <rene@example.org>", To: "a@example.org,\tb@example.org\nc@example.org", Body: "суп"}
	if actual, ok := Parse(multipart); !ok || actual != expected {
		t.Errorf("actual %+v; expected %+v", actual, expected)
	}
	thread, _ := ParseThread(multipart)
	if thread.ID != "3@x" || thread.Parent != "2@x" || !thread.Date.Equal(time.Date(2026, 5, 4, 8, 0, 0, 0, time.UTC)) {
		t.Errorf("actual %+v", thread)
	}
	if flat, _ := flattenMessage(multipart); strings.Contains(flat, "secret") {
		t.Errorf("a folder field remains in %q", flat)
	}
}

func TestParseDecodesBodies(t *testing.T) {
	for rest, expected := range map[string]Message{
		"\ncaf\xe9": {Body: "caf\ufffd"},
		"Content-Type: text/plain; charset=iso-8859-1\n\ncafé":                                                     {Body: "café"},
		"Content-Type: text/plain; charset=unheard-of\n\ncafé":                                                     {Body: "café"},
		"Content-Type: text/html\nContent-Transfer-Encoding: BASE64\n\nPGI+aGk=":                                   {Body: "<b>hi", HTML: true},
		"Content-Transfer-Encoding: base64\n\nYQ==\nYg==\n-- \nfooter":                                             {Body: "ab\n-- \nfooter"},
		"Content-Type: multipart/mixed; boundary*0=a; boundary*1=\"b\"\n\n--abc\n--ab\n\nx\n--ab \n\ny\n--ab--\nz": {Body: "x\ny"},
		"Content-Type: multipart/mixed; boundary=absent\n\ntext":                                                   {Body: "text"},
		"Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Disposition: attachment\n\nx\n--b\n\ny":         {Body: "y"},
		"Content-Type: multipart/digest; boundary=b\n\n--b\n\nSubject: x\nX-Folder: f\n\ny":                        {Body: "x\ny"},
		"Content-Type: image/png\n\nabc":                                                                           {},
		"Content-Type: multipart/mixed; boundary=b\n\n--b\n\ntruncated":                                            {Body: "truncated"},
	} {
		expected.From, expected.Subject = "a", "s"
		if actual, ok := Parse("From: a\nSubject: s\n" + rest); !ok || actual != expected {
			t.Errorf("%q: actual %+v; expected %+v", rest, actual, expected)
		}
	}
}

func TestBytesAreInTheirDeclaredCharsetOrUTF8(t *testing.T) {
	for _, rest := range []string{"\ncafé", "Content-Type: text/plain; charset=iso-8859-1\n\ncaf\xe9", "Content-Type: text/plain; charset=us-ascii\n\ncafé"} {
		if flat, _ := flattenMessage("From: a\nSubject: s\n" + rest); flat != "From: a\nSubject: s\n\ncafé" {
			t.Errorf("%q gave %q", rest, flat)
		}
	}
}

func TestOtherTextIsNotMail(t *testing.T) {
	for _, text := range []string{"", "Dear Sir,\nFrom: a\nTo: b\n\n", "Subject: a memo\n\ntext", "Note: a\nWarning: b\n\ntext", "From: London\nTo: Paris\nby train"} {
		if actual, ok := Parse(text); ok {
			t.Errorf("%q gave %+v", text, actual)
		}
	}
}

func TestPartsBeyondMaxDepthAreReported(t *testing.T) {
	for partDepth, isKept := range map[int]bool{MaxDepth: true, MaxDepth + 1: false, 10_000: false} {
		var content strings.Builder
		content.WriteString("From: a\nSubject: s\n")
		for depth := range partDepth {
			fmt.Fprintf(&content, "Content-Type: multipart/mixed; boundary=b%d.\n\n--b%[1]d.\n", depth)
		}
		var charsets charset.Decoder
		raw, _ := NewRaw(content.String()+"\ndeep", &charsets)
		text := raw.Flatten()
		charsets.EndDocument("m")
		if strings.HasSuffix(text, "deep") != isKept || (charsets.Warnings() == nil) != isKept {
			t.Errorf("depth %d: actual %q, %q", partDepth, text, charsets.Warnings())
		}
	}
}

// FuzzFlatten checks that a flattened message is UTF-8, and that it gives a model the same fields as the original.
func FuzzFlatten(f *testing.F) {
	f.Add(multipart)
	f.Add("From: =?gbk?B?u+E=?= =?gbk?q?=D2?=\nDate: 1 Jul 99 2:00 pm EST\nContent-Type: text/plain (c); charset*=''utf-7; format=flowed; delsp=yes\n\n+AOk- \nx")
	f.Add("To:\xa0\xa0\nDate:\n\n\x84")
	f.Add("From x\nFrom: a\nLines: 2\nKeywords: k\nContent-Type: text/html\n\n<p>\xe9")
	f.Fuzz(func(t *testing.T, raw string) {
		expected, isMail := Parse(raw)
		flat, ok := flattenMessage(raw)
		if ok != isMail || !utf8.ValidString(flat) {
			t.Fatalf("actual %q, %v", flat, ok)
		}
		// An encoded word may decode to another one, and only Flatten applies a plain body's charset.
		mayDiffer := strings.Contains(flat, "=?") || strings.Contains(strings.ToLower(raw), "charset")
		if actual, ok := Parse(flat); ok != isMail || actual != expected && !mayDiffer {
			t.Fatalf("actual %#v, %v; expected %#v", actual, ok, expected)
		}
	})
}
