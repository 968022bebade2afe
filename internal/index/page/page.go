// Package page extracts the visible text, blocks and links of an HTML document, and computes the strength of its links.
package page

// The limits on one page. Content past a limit is omitted, and Page.ExceededLimit describes the limit.
const (
	// MaxBytes is the maximum size of the HTML that is parsed.
	MaxBytes = 32 << 20
	// MaxDepth is the maximum number of open elements that are tracked. The text and links of deeper elements are still
	// extracted.
	MaxDepth = 256
	// MaxLinks is the maximum number of links that are extracted from a page.
	MaxLinks = 200_000
	// maxAnchorBytes limits the text of an anchor, which may be unclosed.
	maxAnchorBytes = 1 << 10
)

// Page is the visible content of an HTML document.
type Page struct {
	Title string
	// Description is the content of the description meta element.
	Description string
	// Headings contains the text of the h1 to h6 elements, one per line. Text includes it.
	Headings string
	// Text is the visible text of the body, with white space collapsed.
	Text string
	// Blocks partitions Text into visual blocks, in document order.
	Blocks []string
	// IsNavigation reports, for each of Blocks, whether it starts in a menu, a sidebar, or the header or footer of the site.
	IsNavigation []bool
	// HeadlineBlock is the index in Blocks of the first h1 element outside navigation, or else of the main element, or 0.
	HeadlineBlock int
	Links         []Link
	Markup        Markup
	// Base is the href of the base element.
	Base string
	// ExceededLimit describes the limit that the page exceeded, or is empty.
	ExceededLimit string
}

// Link is a visible hyperlink.
type Link struct {
	// Href is the attribute as written, not yet resolved.
	Href string
	// Anchor is the link's text, with the alternative text of its images.
	Anchor string
	// Block indexes Page.Blocks.
	Block int
}
