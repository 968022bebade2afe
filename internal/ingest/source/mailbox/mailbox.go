// Package mailbox reads mail from mbox files, Maildirs and message files, and labels each message with its folder.
package mailbox

import (
	"bytes"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/probrel/probrel/internal/charset"
	"github.com/probrel/probrel/internal/index/mail"
	"github.com/probrel/probrel/internal/ingest/source/input"
	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/sqlite/value"
)

var messageColumns = []string{"title", "text", "date", "sender", "recipients"}

// Reader reads the mail of one file, directory or archive. Its Finish method must follow the last file.
type Reader struct {
	Out      *record.Stream
	Charsets *charset.Decoder
	// Root is the name of the directory, or empty. It is the prefix of every key.
	Root string
	// IsSingleFile is true outside a directory or archive, and IsUnnamed for standard input.
	IsSingleFile, IsUnnamed bool
	// OmitsLabels is true if the user imports the messages as pages only.
	OmitsLabels bool

	// rootKeys lists the messages directly in Root. hasFolders is true if others are in its subdirectories.
	rootKeys   []string
	hasFolders bool
}

// emlxLength is the first line of an Apple Mail file: the length of the message, which a property list follows.
var emlxLength = regexp.MustCompile(`^(\d{1,10}) *\r?\n`)

// IsMbox reports whether head is the start of an mbox.
func IsMbox(head string) bool {
	head = trimLeadingSpace(head)
	return strings.HasPrefix(head, "From ") && mail.IsMessage(head)
}

// IsMessage reports whether head is the start of a single message, possibly in Apple Mail's .emlx format.
func IsMessage(head string) bool {
	return mail.IsMessage(trimLeadingSpace(head[len(emlxLength.FindString(head)):]))
}

func trimLeadingSpace(text string) string { return strings.TrimLeft(text, "\ufeff \t\r\n") }

// ReadMessage adds the message in the file called name.
func (r *Reader) ReadMessage(name string, in io.Reader) error {
	content, isWithinLimit, err := input.ReadPage(in)
	if err != nil {
		return err
	}
	if hasMaildirTrashFlag(name) {
		r.Out.Skip(deletedReason)
		return nil
	}
	directory := path.Dir(name)
	if match := emlxLength.FindSubmatch(content); match != nil && isWithinLimit {
		length, _ := strconv.Atoi(string(match[1]))
		content = content[len(match[0]):]
		if length > len(content) {
			// Converting the line ends changes the length.
			length = bytes.LastIndex(content, []byte("<?xml"))
		}
		if length < 0 {
			return input.NewCorruptError(io.ErrUnexpectedEOF)
		}
		if hasAppleDeletedFlag(content[length:]) {
			r.Out.Skip(deletedReason)
			return nil
		}
		content, directory = content[:length], trimAppleDirectories(directory)
	}
	key := path.Join(r.Root, name)
	if message, isAdded := r.addMessage(key, content); isAdded && r.IsSingleFile {
		r.addGmailLabels(key, message, "")
	} else if isAdded {
		r.addFolderLabel(key, getFolderName(directory))
	}
	return nil
}

// addMessage adds the page of the message in content, unless it is too large, malformed or deleted.
func (r *Reader) addMessage(key string, content []byte) (raw mail.Raw, isAdded bool) {
	if len(content) > record.MaxPageBytes {
		r.Out.SkipOversizedPage(key)
		return raw, false
	}
	raw, isMail := mail.NewRaw(trimLeadingSpace(string(content)), r.Charsets)
	if !isMail {
		r.Out.Skip("a message without headers")
		return raw, false
	}
	defer r.Charsets.EndDocument(key)
	if hasDeletedStatus(raw) {
		r.Out.Skip(deletedReason)
		return raw, false
	}
	text := raw.Flatten()
	message, _ := mail.Parse(text)
	date, _ := r.Out.AddThreadLinks(key, text)
	values := []value.Value{value.Text(message.Subject), value.Text(text), date, value.Text(message.From), value.Text(message.To)}
	r.Out.AddPage(record.Page{URL: key, KeyKind: record.GeneratedKey, Columns: messageColumns, Values: values})
	return raw, true
}
