package record

import (
	"time"

	"github.com/probrel/probrel/internal/index/mail"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// MessageScheme is the URL scheme of a Message-ID, as defined in RFC 2392.
const MessageScheme = "mid:"

// AddThreadLinks adds a link from the raw message at url to its parent message, and returns its date or NULL. The link targets
// an alias of the parent's Message-ID, so the parent may be imported from any file, in any order.
func (s *Stream) AddThreadLinks(url, raw string) (date value.Value, isMail bool) {
	thread, isMail := mail.ParseThread(raw)
	if thread.ID != "" {
		s.AddAlias(MessageScheme+thread.ID, url)
		if thread.Parent != "" {
			s.AddLink(Link{Origin: url, Destination: MessageScheme + thread.Parent})
		}
	}
	if !thread.Date.IsZero() {
		date = value.Text(thread.Date.UTC().Format(time.RFC3339))
	}
	return date, isMail
}
