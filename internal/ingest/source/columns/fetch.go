package columns

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/probrel/probrel/internal/index/weburl"
	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/ingest/source/table"
	"github.com/probrel/probrel/internal/lazyregexp"
)

var mediaType = lazyregexp.New(`^(application|audio|font|image|text|video)/[\w.+-]+`)

// flagValues in a redirect or error column are booleans, and not a location or a message.
var flagValues = []string{"", "false", "true", "no", "yes", "none", "null", "nan", "-"}

// resolveFetch records the redirects of row, whose key is url. It returns the key of the row's page, or "" if it has none.
func (r *Reader) resolveFetch(url string, row table.Row) string {
	location := strings.TrimSpace(r.getCell(row, redirectRole))
	if slices.Contains(flagValues, strings.ToLower(location)) || isWebURL(url) && (location == "0" || location == "1") {
		location = ""
	}
	for _, column := range r.roles[redirectedFromRole] {
		for _, origin := range splitURLList(row, column) {
			if origin != "" {
				r.out.AddRedirect(origin, url)
			}
		}
	}
	if !isWebURL(url) {
		if location == "" || location == url {
			return url
		}
		r.out.AddRedirect(url, location)
		return ""
	}
	status, hasStatus := r.parseStatus(row)
	if finalURL := r.getCell(row, finalURLRole); isWebURL(finalURL) {
		isMoved := finalURL != url && weburl.ComputeKey(finalURL) != weburl.ComputeKey(url)
		// The crawler followed the redirect, and reports the status of the first response with the content of the last.
		if status/100 == 3 && r.hasBodyCell(row) {
			status, location = http.StatusOK, ""
		}
		if isMoved {
			r.out.AddRedirect(url, finalURL)
			url = finalURL
		}
		if isMoved && status/100 == 3 {
			return ""
		}
	}
	// Screaming Frog's Redirect URL accompanies status 200 for a refresh or a script, which may be conditional.
	if location != "" && location != url && (!hasStatus || status/100 == 2 && r.foldedNames[r.roles[redirectRole][0]] == "redirect") {
		status, hasStatus = http.StatusMovedPermanently, true
	}
	if hasStatus && (status == 0 || status >= 300) {
		r.out.AddErrorResponse(url, status, location)
		return ""
	}
	if !r.checkContent(url, row) {
		return ""
	}
	if alias := r.getCell(row, aliasRole); isWebURL(alias) && alias != url && weburl.ComputeKey(alias) != weburl.ComputeKey(url) {
		r.out.AddAlias(alias, url)
	}
	return url
}

// parseStatus reports false if row has no HTTP status. Screaming Frog writes 0 for no response,
// but in a column that is only called status, 0 may mean anything.
func (r *Reader) parseStatus(row table.Row) (status int, hasStatus bool) {
	code, reason, hasReason := strings.Cut(r.getCell(row, statusRole), " ")
	status, err := strconv.Atoi(strings.TrimSuffix(code, ".0"))
	if err != nil || hasReason && !strings.EqualFold(reason, http.StatusText(status)) {
		return 0, false
	}
	return status, status >= 100 && status < 600 || status == 0 && r.foldedNames[r.roles[statusRole][0]] != "status"
}

// checkContent reports whether row has a page, and counts it as skipped otherwise.
func (r *Reader) checkContent(url string, row table.Row) bool {
	hasError := !slices.Contains(flagValues, strings.ToLower(r.getCell(row, errorRole))) && r.getCell(row, errorRole) != "0"
	if hasError && !r.hasBodyCell(row) && r.getCell(row, textRole)+r.getCell(row, titleRole) == "" {
		// A timeout does not imply that the page was deleted.
		r.out.MarkExisting(url)
		r.out.Skip("a failed fetch")
		return false
	}
	// Text that a crawler extracted from a PDF is kept.
	contentType := mediaType.FindString(strings.ToLower(r.getCell(row, contentTypeRole)))
	hasText := r.getCell(row, markdownRole) != "" || !r.page.isSummary && r.getCell(row, textRole) != ""
	if contentType != "" && !record.IsHTML(contentType) && !hasText {
		r.out.Skip(fmt.Sprintf("not HTML (%s)", contentType))
		return false
	}
	return true
}
