package record

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/probrel/probrel/internal/index/page"
	"github.com/probrel/probrel/internal/index/weburl"
)

// IsHTML reports whether contentType is an HTML or XHTML media type.
func IsHTML(contentType string) bool {
	media := strings.ToLower(strings.TrimSpace(contentType))
	return strings.HasPrefix(media, "text/html") || strings.HasPrefix(media, "application/xhtml")
}

// AddErrorResponse handles an HTTP response for address whose status has no page content. location may be empty or relative.
func (s *Stream) AddErrorResponse(address string, status int, location string) {
	if status == http.StatusNotModified {
		s.MarkExisting(address)
	}
	if location != "" && status/100 == 3 {
		if target, ok := weburl.NewBase(address, "").Resolve(location); ok {
			s.AddRedirect(address, target)
			return
		}
	}
	s.Skip(fmt.Sprintf("HTTP status %d", status))
}

// findRefreshTarget returns the resolved target of an immediate meta refresh to another page.
// A page whose key is an id or a row number has no location to redirect from.
func (p Page) findRefreshTarget() (target string, found bool) {
	if p.KeyKind == GeneratedKey || p.HasLocalID() {
		return "", false
	}
	href, baseHref := page.FindRefresh(p.Value("html").String())
	if href == "" {
		return "", false
	}
	target, found = weburl.NewBase(p.URL, baseHref).Resolve(href)
	return target, found && target != weburl.ComputeKey(p.URL)
}
