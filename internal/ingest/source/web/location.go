package web

import (
	"net/netip"
	"net/url"
	"path"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/probrel/probrel/internal/ingest/source/record"
)

// Location is the key of a page that is stored as a file.
type Location struct {
	Key string
	// KeyRoot is the value of record.Page.KeyRoot.
	KeyRoot string
	kind    record.KeyKind
	// aliases are the other URLs by which links may refer to the page.
	aliases []string
}

// LocateFile returns the location of the file called name in the directory root. The key is a URL if the file is under
// a directory named after a host, as wget creates them. Otherwise it is name, after root if hasRootPrefix is true.
func LocateFile(root, name string, hasRootPrefix bool) Location {
	host, file, _ := strings.Cut(name, "/")
	if isHost(path.Base(root)) {
		host, file = path.Base(root), name
	}
	if file == "" || !isHost(host) {
		if hasRootPrefix {
			return Location{Key: path.Join(root, name), KeyRoot: path.Clean(root) + "/", kind: record.PathKey}
		}
		return Location{Key: name, kind: record.PathKey}
	}
	// The scheme is unknown, so the page gets an alias with each.
	scheme := "https://"
	if strings.Contains(host, ":") {
		scheme = "http://"
	}
	// wget keeps a query in the file name, and may append .html to any name.
	var aliases []string
	file, query, hasQuery := strings.Cut(file, "?")
	address := host + (&url.URL{Path: "/" + file}).EscapedPath()
	if hasQuery {
		aliases = append(aliases, scheme+address+"%3F"+url.PathEscape(query), scheme+address+"%3F"+query)
		address += "?" + strings.TrimSuffix(query, ".html")
	} else if withoutExtension, found := strings.CutSuffix(address, ".html"); found {
		aliases = append(aliases, scheme+withoutExtension)
	}
	return Location{Key: scheme + address, aliases: append(aliases, "http://"+address, "https://"+address)}
}

func isHost(directory string) bool {
	name, port, _ := strings.Cut(strings.ToLower(directory), ":")
	if strings.Trim(port, "0123456789") != "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789.-") != "" {
		return false
	}
	if _, err := netip.ParseAddr(name); err == nil || name == "localhost" {
		return true
	}
	_, isPublic := publicsuffix.PublicSuffix("x" + path.Ext(name))
	return isPublic && strings.LastIndexByte(name, '.') > 0
}
