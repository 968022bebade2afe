package columns

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/ingest/source/table"
	"github.com/probrel/probrel/internal/lazyregexp"
	"github.com/probrel/probrel/internal/sqlite/value"
)

func (r *Reader) addLink(row table.Row) (err error) {
	link := record.Link{
		Origin:      r.getCell(row, originRole),
		Destination: r.getCell(row, destinationRole),
		Anchor:      cmp.Or(r.getCell(row, anchorRole), r.getCell(row, textRole)),
	}
	linkType := r.getCell(row, typeRole)
	if linkType != "" && r.listsResources && !slices.Contains(foldList(hyperlinkTypes), table.FoldName(linkType)) {
		r.out.Skip(fmt.Sprintf("not a hyperlink (%.40s)", linkType))
		return nil
	}
	if link.Origin == "" || link.Destination == "" {
		return errors.New("a link needs an origin and a destination; fill them in, or remove the row")
	}
	emit := r.out.AddLink
	if r.hasRole(weightRole) && !r.hasRole(strengthRole) {
		emit = func(link record.Link) { r.weightedLinks = append(r.weightedLinks, link) }
		link.Strength, err = parseWeight(r.getCell(row, weightRole), r.hasSemicolons)
	} else {
		link.Strength, err = parseProbability(strengthRole, r.getCell(row, strengthRole))
	}
	if err != nil {
		return err
	}
	emit(link)
	if strings.EqualFold(linkType, "undirected") || strings.EqualFold(linkType, "mutual") {
		link.Origin, link.Destination = link.Destination, link.Origin
		emit(link)
	}
	return nil
}

// addWeightedLinks scales the weights so that none exceeds 1.
func (r *Reader) addWeightedLinks() {
	maxWeight := 1.0
	for _, link := range r.weightedLinks {
		maxWeight = max(maxWeight, link.Strength.Real())
	}
	for _, link := range r.weightedLinks {
		if !link.Strength.IsNull() {
			link.Strength = value.Real(link.Strength.Real() / maxWeight)
		}
		r.out.AddLink(link)
	}
}

// addListedLinks adds the links that the row of the page origin lists. The nth column of anchors belongs to the nth of links.
func (r *Reader) addListedLinks(origin string, row table.Row) {
	base, err := url.Parse(origin)
	isWebPage := err == nil && base.Host != ""
	for i, column := range r.roles[linksRole] {
		if row.GetKind(column) == table.Object {
			continue
		}
		destinations, anchors := splitURLList(row, column), []string(nil)
		if i < len(r.roles[anchorsRole]) {
			anchors = splitAnchorList(row, r.roles[anchorsRole][i])
		}
		for j, destination := range destinations {
			link := record.Link{Origin: origin, Destination: strings.TrimSpace(destination)}
			if len(anchors) == len(destinations) {
				link.Anchor = strings.TrimSpace(anchors[j])
			}
			if isWebPage && !isWebURL(link.Destination) {
				link.Destination = resolveListedLink(base, link.Destination)
			}
			if link.Destination != "" {
				r.out.AddLink(link)
			}
		}
	}
}

// resolveListedLink returns "" if reference is not a link to a page. A bare number is a count of links.
func resolveListedLink(base *url.URL, reference string) string {
	resolved, err := base.Parse(reference)
	if err != nil || resolved.Host == "" || strings.Trim(reference, "0123456789") == "" {
		return ""
	}
	return resolved.String()
}

var commaBeforeURL = lazyregexp.New(`,\s*(https?://|/)`)

// splitURLList splits a JSON array, advertools' "a@@b", and Scrapy's "a,b", in which a URL may contain commas.
func splitURLList(row table.Row, column int) []string {
	switch list := row.Cells[column]; {
	case row.GetKind(column) == table.List:
		return strings.Split(list, "\n")
	case strings.Contains(list, "@@"):
		return strings.Split(list, "@@")
	case strings.Contains(list, "\n"):
		return strings.Split(list, "\n")
	case strings.Contains(list, "/"):
		return strings.Split(commaBeforeURL.ReplaceAllString(list, "\n$1"), "\n")
	default:
		return strings.Split(list, ",")
	}
}

func splitAnchorList(row table.Row, column int) []string {
	if row.GetKind(column) == table.List {
		return strings.Split(row.Cells[column], "\n")
	}
	return strings.Split(row.Cells[column], "@@")
}

func isWebURL(key string) bool {
	scheme, _, found := strings.Cut(key[:min(len(key), len("https://"))], "://")
	return found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}
