// Package mail extracts from a raw message the fields that a model may use. Header fields are selected
// by an allowlist, so that none that leaks the message's folder can become a feature.
package mail

import (
	"strings"
	"time"

	"github.com/probrel/probrel/internal/charset"
	"github.com/probrel/probrel/internal/dates"
)

// Message is a decoded message or news article.
type Message struct {
	// Subject is followed by an article's keywords and summary.
	Subject string
	// From is followed by the sender's organization. To includes Cc and Bcc.
	From, To string
	// Body is the text without attachments. HTML is true if some of it has no plain-text alternative.
	Body string
	HTML bool
}

// Thread relates a message to the other messages of a conversation.
type Thread struct {
	ID string
	// Parent is the ID of the message that this one replies to.
	Parent string
	// Date is zero if the message has no valid date.
	Date time.Time
}

// Parse decodes a message that is stored as text. For any other text it quickly reports false.
func Parse(raw string) (Message, bool) {
	fields, body, isMail := splitMessage(raw)
	if !isMail {
		return Message{}, false
	}
	charsets := new(charset.Decoder)
	message := Message{
		Subject: fields.decodeFields(charsets, "subject", "keywords", "summary"),
		From:    fields.decodeFields(charsets, "from", "organization"),
		To:      fields.decodeFields(charsets, "to", "cc", "bcc"),
	}
	message.Body, message.HTML = bodyDecoder{charsets: charsets, isTranscoded: true}.decodeBody(fields, body)
	return message, true
}

// IsMessage reports whether text starts with the header of a message.
func IsMessage(text string) bool {
	_, _, isMail := splitMessage(text)
	return isMail
}

// ParseThread reads only the header of raw, and reports false whenever Parse does.
func ParseThread(raw string) (Thread, bool) {
	fields, _, isMail := splitMessage(raw)
	if !isMail {
		return Thread{}, false
	}
	thread := Thread{ID: findLastID(fields.getValue("message-id")), Parent: findLastID(fields.getValue("references"))}
	if thread.Parent == "" {
		thread.Parent = findLastID(fields.getValue("in-reply-to"))
	}
	thread.Date, _ = dates.Parse(fields.getValue("date"))
	return thread, true
}

func findLastID(ids string) string {
	start := strings.LastIndexByte(ids, '<')
	if start < 0 {
		return ""
	}
	id, _, _ := strings.Cut(ids[start+1:], ">")
	return id
}

// Raw is a message from a mail file, whose bytes are not yet decoded.
type Raw struct {
	fields   header
	body     string
	charsets *charset.Decoder
}

// NewRaw reports false if content is not a message. Decoding problems are reported to charsets.
func NewRaw(content string, charsets *charset.Decoder) (Raw, bool) {
	fields, body, isMail := splitMessage(content)
	return Raw{fields, body, charsets}, isMail
}

// DecodeField returns the value of the first header field called name, or "".
func (r Raw) DecodeField(name string) string { return r.fields.decodeFields(r.charsets, name) }

// Flatten returns the message as UTF-8 text without attachments, with only the fields that Parse and ParseThread read.
func (r Raw) Flatten() string {
	var text strings.Builder
	// These two fields are always written, because they identify the text as a message.
	text.WriteString("From: " + r.DecodeField("From") + "\nSubject: " + r.DecodeField("Subject") + "\n")
	for _, name := range []string{"To", "Cc", "Bcc", "Organization", "Keywords", "Summary", "Date", "Message-ID", "In-Reply-To", "References"} {
		if value := r.DecodeField(name); value != "" {
			text.WriteString(name + ": " + value + "\n")
		}
	}
	body, isHTML := bodyDecoder{charsets: r.charsets}.decodeBody(r.fields, r.body)
	if isHTML {
		text.WriteString("Content-Type: text/html\n")
	}
	return text.String() + "\n" + body
}
