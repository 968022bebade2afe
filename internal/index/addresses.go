package index

import (
	"cmp"
	"strings"

	"github.com/probrel/probrel/internal/index/weburl"
	"github.com/probrel/probrel/internal/memory"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// MaxRedirects is the maximum length of a chain of redirects that is followed.
const MaxRedirects = 20

// Addresses resolves URLs to indexed pages. It is safe for concurrent use, unless it is a result of OpenAddresses.
type Addresses struct {
	// Docs and URLs list the pages, by ascending id.
	Docs []int64
	URLs []string

	urls, keys, directories map[string]int32 // indexes into Docs
	redirects               map[string]string
	loader                  *addressLoader // nil if all pages are loaded
}

// LoadAddresses reads the URL of every indexed page, and the redirects.
func LoadAddresses(db *schema.DB) (*Addresses, error) {
	return readAddresses(db, "SELECT doc, url, coalesce(address, '') FROM {probrel_page} ORDER BY doc")
}

// LoadCurrentAddresses is LoadAddresses for an index that may be out of date.
func LoadCurrentAddresses(db *schema.DB) (*Addresses, error) {
	return readAddresses(db, `SELECT id, d.url, iif(p.url = d.url, coalesce(address, ''), NULL)
		FROM {document} AS d LEFT JOIN {probrel_page} AS p ON doc = id ORDER BY id`)
}

// readAddresses runs sql, which returns the id, the URL, and the storedKey of each page, as for addPage.
func readAddresses(db *schema.DB, sql string) (*Addresses, error) {
	a := newAddresses()
	var pool memory.Pool
	err := db.Query(sql, nil, func(row []value.Value) error {
		a.addPage(row[0].Int(), pool.Clone(row[1].String()), row[2])
		return nil
	})
	if err != nil {
		return nil, err
	}
	a.urls = make(map[string]int32, len(a.URLs))
	for index, url := range a.URLs {
		a.urls[url] = int32(index)
	}
	return a, a.readRedirects(db)
}

func newAddresses() *Addresses {
	return &Addresses{keys: map[string]int32{}, directories: map[string]int32{}, redirects: map[string]string{}}
}

func (a *Addresses) readRedirects(db *schema.DB) error {
	return db.Query("SELECT url, target FROM {probrel_redirect} ORDER BY url", nil, func(row []value.Value) error {
		a.redirects[weburl.ComputeKey(row[0].String())] = weburl.ComputeKey(row[1].String())
		return nil
	})
}

// addPage adds a page to all but a.urls, and returns its index. storedKey is its canonical URL, empty if that
// is url, or NULL if it is unknown.
func (a *Addresses) addPage(doc int64, url string, storedKey value.Value) int32 {
	index, key := int32(len(a.Docs)), cmp.Or(storedKey.String(), url)
	a.Docs, a.URLs = append(a.Docs, doc), append(a.URLs, url)
	// Format 1 stored the canonical URL without a client-side route.
	if storedKey.IsNull() || strings.Contains(url, "#") {
		key = weburl.ComputeKey(url)
	}
	if key != url {
		a.putIfOlder(a.keys, key, index)
	}
	if directory := weburl.ComputeDirectory(key); directory != key {
		a.putIfOlder(a.directories, directory, index)
	}
	return index
}

// putIfOlder sets table[key] to index, unless it has an older page, which takes precedence.
func (a *Addresses) putIfOlder(table map[string]int32, key string, index int32) {
	if other, exists := table[key]; !exists || a.Docs[index] < a.Docs[other] {
		table[key] = index
	}
}

// Find returns the index in Docs of the page that url resolves to. In order of precedence, that is the page with
// exactly that URL, with the same canonical URL, at the end of its redirects, or with the same directory.
func (a *Addresses) Find(url string) (int32, bool) {
	index, _, found := a.Resolve(url)
	return index, found
}

// Resolve is Find that also reports whether the page was reached through a redirect.
func (a *Addresses) Resolve(url string) (index int32, isRedirected, found bool) {
	if index, exact := a.urls[url]; exact {
		return index, false, true
	}
	first := weburl.ComputeKey(url)
	if a.loader != nil {
		a.loadDirectory(first)
		if index, exact := a.urls[url]; exact {
			return index, false, true
		}
	}
	last := first
	for range MaxRedirects {
		if index, found := a.findByKey(last); found {
			return index, last != first, true
		}
		target, hasRedirect := a.redirects[last]
		if !hasRedirect {
			break
		}
		last = target
	}
	if index, found := a.findByDirectory(last); found || last == first {
		return index, last != first, found
	}
	index, found = a.findByDirectory(first)
	return index, false, found
}

func (a *Addresses) findByKey(key string) (int32, bool) {
	a.loadDirectory(key)
	if index, found := a.urls[key]; found {
		return index, true
	}
	index, found := a.keys[key]
	return index, found
}

func (a *Addresses) findByDirectory(key string) (int32, bool) {
	directory := weburl.ComputeDirectory(key)
	if index, found := a.findByKey(directory); found {
		return index, true
	}
	index, found := a.directories[directory]
	return index, found
}

// resolution is the page that a URL resolves to.
type resolution struct {
	doc   int64
	found bool
	// exact is true if the page has exactly that URL, so that no later page or redirect can change the resolution.
	exact bool
}

func (a *Addresses) resolveDoc(url string) resolution {
	index, found := a.Find(url)
	if !found {
		return resolution{}
	}
	return resolution{doc: a.Docs[index], found: true, exact: a.URLs[index] == url}
}
