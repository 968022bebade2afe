package mailbox

import (
	"encoding/csv"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/probrel/probrel/internal/index/mail"
	"github.com/probrel/probrel/internal/ingest/source/record"
)

func (r *Reader) addLabel(key, class string) {
	if !r.OmitsLabels {
		r.Out.AddLabel(record.Label{URL: key, Class: class, Prob: 1})
	}
}

func (r *Reader) addFolderLabel(key, folder string) {
	switch {
	case r.IsUnnamed:
	case folder == "":
		r.rootKeys = append(r.rootKeys, key)
	default:
		r.hasFolders = true
		r.addLabel(key, folder)
	}
}

// Finish labels the messages directly in Root with its name, unless it has subfolders: then they are unsorted.
func (r *Reader) Finish() {
	if folder := getFolderName(path.Base(r.Root)); folder != "" && !r.hasFolders {
		for _, key := range r.rootKeys {
			r.addLabel(key, folder)
		}
	}
}

// getFolderName returns the name that a mail program displays for the folder at filePath.
func getFolderName(filePath string) string {
	var names []string
	segments := strings.Split(filePath, "/")
	if last := segments[len(segments)-1]; last == "cur" || last == "new" || last == "mbox" {
		segments = segments[:len(segments)-1]
	}
	for _, name := range segments {
		if suffix := path.Ext(name); slices.Contains([]string{".mbox", ".mbx", ".sbd", ".imapmbox"}, strings.ToLower(suffix)) {
			name = strings.TrimSuffix(name, suffix)
		}
		// Maildir++ writes Work/Clients as .Work.Clients.
		if nested, found := strings.CutPrefix(name, "."); found {
			name = strings.ReplaceAll(nested, ".", "/")
		}
		names = append(names, name)
	}
	return strings.Trim(path.Join(names...), "/")
}

var appleStorageSuffix = regexp.MustCompile(`(^|/)([0-9A-Fa-f-]{36}/)?(Data/(\d/)*)?Messages$`)

// trimAppleDirectories reduces Account/Work.mbox/UUID/Data/1/Messages to Work.mbox.
func trimAppleDirectories(directory string) string {
	directory = appleStorageSuffix.ReplaceAllString(directory, "")
	segments := strings.Split(directory, "/")
	first := slices.IndexFunc(segments, func(name string) bool { return strings.HasSuffix(name, "mbox") })
	return strings.Join(segments[max(0, first):], "/")
}

// getSystemLabelPattern matches the labels that Gmail assigns itself, in English, German, French, Spanish,
// Italian, Portuguese and Dutch.
var getSystemLabelPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(gmailSystemLabels) })

const gmailSystemLabels = `(?i)^(` +
	`inbox|archived|sent|opened|unread|important|starred|drafts?|chat|spam|trash|bin|snoozed|scheduled|muted|` +
	`posteingang|archiviert|gesendet|geöffnet|ungelesen|wichtig|markiert|entwürfe|papierkorb|` +
	`boîte de réception|(messages )?(archivés?|envoyés?|ouverts?|non lus?|suivis)|favoris|brouillons|corbeille|` +
	`recibidos|archivados?|enviados?|abiertos?|no leídos?|importantes?|destacados?|borradores|papelera|` +
	`posta in arrivo|archiviat[oi]|posta inviata|inviat[oi]|apert[oi]|da leggere|importanti|speciali|bozze|cestino|` +
	`caixa de entrada|arquivad[oa]s?|enviadas|abert[oa]s?|não lidas?|com estrela|rascunhos|lixeira|` +
	`gearchiveerd|verzonden|geopend|ongelezen|belangrijk|met ster|concepten|prullenbak|` +
	`(category|kategorie|catégorie|categoría|categoria|categorie)[\s\x{a0}:_].*|imap_.*|\[imap\]/.*)$`

// addGmailLabels adds the user's labels from the X-Gmail-Labels field of a Google Takeout message, and reports whether
// that field applies. A system label counts only if the message has no other, and was exported to a folder of that name.
func (r *Reader) addGmailLabels(key string, message mail.Raw, folder string) bool {
	field := message.DecodeField("X-Gmail-Labels")
	r.Charsets.EndDocument(key)
	// Once Thunderbird has filed the message, its folder is more recent than the field.
	if field == "" || message.DecodeField("X-Mozilla-Status") != "" {
		return false
	}
	parser := csv.NewReader(strings.NewReader(field))
	parser.LazyQuotes, parser.TrimLeadingSpace = true, true
	labels, _ := parser.Read() // With LazyQuotes, one line always parses.
	isSystemFolder := slices.ContainsFunc(labels, func(label string) bool { return strings.EqualFold(label, path.Base(folder)) })
	labels = slices.DeleteFunc(labels, func(label string) bool { return label == "" || getSystemLabelPattern().MatchString(label) })
	if len(labels) == 0 && isSystemFolder {
		labels = []string{path.Base(folder)}
	}
	for _, label := range labels {
		r.addLabel(key, label)
	}
	return true
}
