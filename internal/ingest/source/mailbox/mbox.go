package mailbox

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/probrel/probrel/internal/index/mail"
	"github.com/probrel/probrel/internal/ingest/source/record"
)

// envelopeLine precedes each message of an mbox. The time distinguishes it from an unescaped sentence.
var envelopeLine = regexp.MustCompile(`^From (\S* +\w{3},? +(\w{3} +\d\d?|\d\d? +\w{3}).*\d\d:\d\d.*|-|\S+@\S+)\s*$`)

// ReadMbox adds the messages of the mbox called name. The key of each is that name and its position.
func (r *Reader) ReadMbox(name string, in *bufio.Reader) error {
	name = strings.TrimSuffix(name, ".gz")
	folder, messageCount := getFolderName(name), 0
	if r.IsSingleFile {
		folder = getFolderName(path.Base(name))
	}
	return splitMbox(in, func(content []byte, isLast bool) error {
		messageCount++
		// A message that is saved as a file often keeps its envelope line.
		if messageCount == 1 && isLast && !r.IsSingleFile && !isMboxName(name) {
			return r.ReadMessage(name, bytes.NewReader(content))
		}
		key := path.Join(r.Root, name) + ":" + strconv.Itoa(messageCount)
		if message, isAdded := r.addMessage(key, content); isAdded && !r.addGmailLabels(key, message, folder) {
			r.addFolderLabel(key, folder)
		}
		return r.Out.Err()
	})
}

// isMboxName distinguishes a mailbox from a message file, whose name is a number or ends in .eml or .txt.
func isMboxName(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".mbox", ".mbx":
		return true
	case "":
		return strings.Trim(path.Base(name)[:1], "0123456789") != ""
	default:
		return false
	}
}

// splitMbox calls consume for each message. One that exceeds record.MaxPageBytes is truncated just beyond that length.
func splitMbox(in *bufio.Reader, consume func(content []byte, isLast bool) error) error {
	var content []byte
	for hasStarted, isLineStart := false, true; ; {
		line, err := in.ReadSlice('\n')
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
		hasFromPrefix := bytes.HasPrefix(line, []byte("From "))
		if hasFromPrefix {
			line = bytes.Clone(line) // Peeking overwrites the buffer.
		}
		switch {
		case !hasStarted:
			hasStarted = trimLeadingSpace(string(line)) != ""
		case isLineStart && hasFromPrefix && (envelopeLine.Match(line) || isAtHeader(in)):
			if err := consume(content, false); err != nil {
				return err
			}
			content = content[:0]
		case len(content) > record.MaxPageBytes:
		case isLineStart && bytes.HasPrefix(line, []byte(">")) && bytes.HasPrefix(bytes.TrimLeft(line, ">"), []byte("From ")):
			content = append(content, line[1:]...)
		default:
			content = append(content, line...)
		}
		if errors.Is(err, io.EOF) {
			return consume(content, true)
		}
		isLineStart = err == nil
	}
}

// isAtHeader reports whether a message header follows, which confirms a nonstandard envelope such as Mailman's "a at b".
func isAtHeader(in *bufio.Reader) bool {
	const headerBytes = 16 << 10
	next, _ := in.Peek(headerBytes) // An error recurs at the next read.
	return !bytes.HasPrefix(next, []byte("From ")) && mail.IsMessage(string(next))
}
