package identity

import (
	"fmt"

	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// reassignmentDetector detects a file whose ids now identify other rows than in its previous import, as when
// the ids are row numbers. An update by id would then leave labels on other content.
type reassignmentDetector struct {
	// knownCount counts the ids that the previous import also had, changedCount those with
	// another content, and changedLabelledCount those among them that have a label.
	knownCount, changedCount, changedLabelledCount int
	// newDigests contains the content digests of the new and changed pages.
	newDigests map[int64]bool
	// replaced contains the labelled pages that get dissimilar content, with their previous digests.
	replaced []registeredPage
}

// addPage compares page, which has its stored key and contentDigest, with the previous import of source.
func (d *reassignmentDetector) addPage(in *input, source *storedSource, page *record.Page, contentDigest int64) error {
	previous := in.byKey[page.URL]
	isKnown := previous != nil && previous.owner == source
	if isKnown {
		d.knownCount++
		if previous.digests.content == contentDigest {
			return nil
		}
	}
	if d.newDigests == nil {
		d.newDigests = map[int64]bool{}
	}
	d.newDigests[contentDigest] = true
	content := NewContent(*page)
	if !isKnown || !content.HasBody() {
		return nil
	}
	d.changedCount++
	if label, err := in.db.QueryRow("SELECT 1 FROM {label} WHERE url = ?", value.Text(page.URL)); err != nil || label == nil {
		return err
	}
	d.changedLabelledCount++
	stored, _, err := ReadContent(in.db, page.URL)
	if err == nil && stored.HasBody() && !stored.IsSimilar(content) {
		d.replaced = append(d.replaced, *previous)
	}
	return err
}

// checkLabels returns an error if a replaced page is not in relabelledKeys, and either its previous content now has
// another id, or most pages were replaced.
func (d *reassignmentDetector) checkLabels(in *input, relabelledKeys map[string]bool) error {
	isMostlyReplaced := len(d.replaced) > 1 && 2*len(d.replaced) > d.changedLabelledCount && 2*d.changedCount > d.knownCount
	for _, page := range d.replaced {
		if !relabelledKeys[page.key] && (isMostlyReplaced || d.newDigests[page.digests.content]) {
			return fmt.Errorf("%s: ids such as %.100q identify other rows than in the previous import, so their labels would apply to other content; "+
				"to keep the earlier pages, use --key-prefix with a new prefix; to replace them and keep their labels, use --update",
				in.displayPath, page.key)
		}
	}
	return nil
}

// checkReassignedIDs rejects reassigned ids, unless the input also has new labels for them.
func (r *Resolver) checkReassignedIDs() error {
	if len(r.local.reassignments.replaced) == 0 {
		return nil
	}
	relabelledKeys := map[string]bool{}
	for _, label := range r.deferred.Labels {
		relabelledKeys[r.resolveKey(label.URL)] = true
	}
	return r.local.reassignments.checkLabels(r.input, relabelledKeys)
}
