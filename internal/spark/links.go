package spark

import (
	"fmt"

	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/spark/submit"
)

// A worker receives each destination's terms once, followed by the mentions of the links to it, grouped by origin.
const (
	fileLinkSQL = `SELECT origin.doc AS origin, destination.doc AS destination, file_anchor, given, wordless
		FROM (SELECT address.url AS origin_url, target.url AS destination_url, avg(number) AS given, bool_and(wordless) AS wordless,
				array_join(array_sort(collect_set(nullif(text, ''))), '\n') AS file_anchor
			FROM record WHERE kind = 'link' GROUP BY ALL)
		JOIN resolved AS origin ON origin.url = origin_url JOIN resolved AS destination ON destination.url = destination_url`

	mentionsSQL = `SELECT line FROM (
		SELECT doc AS destination, NULL AS origin, to_json(struct(doc AS destination, %[1]s AS body)) AS line FROM page
		UNION ALL
		SELECT resolved.doc, origin, to_json(struct(origin, blocks, anchor)) FROM (
			SELECT doc AS origin, link.target.url, link.anchor, transform(link.blocks, number -> page.blocks[number]) AS blocks
			FROM page LATERAL VIEW explode(links) AS link) JOIN resolved USING (url) WHERE resolved.doc != origin
		%[2]s) DISTRIBUTE BY destination SORT BY destination, origin NULLS FIRST`

	fileMentionsSQL = `UNION ALL
		SELECT destination, origin, to_json(struct(origin, file_anchor, given, if(wordless AND given IS NULL, %s, NULL) AS text))
		FROM file_link JOIN page ON doc = origin WHERE destination != origin`

	weightedLinkType = "origin BIGINT, destination BIGINT, internal_coherence DOUBLE, external_coherence DOUBLE, prob_rel DOUBLE, anchor " + bagType
)

// computeLinkStrengths creates the views weighted_link and link.
func (r *run) computeLinkStrengths() (err error) {
	fromFiles := ""
	if r.counts["link"] > 0 {
		if err := r.Store("file_link", fileLinkSQL); err != nil {
			return err
		}
		fromFiles = fmt.Sprintf(fileMentionsSQL, bodySQL)
	}
	if err := r.runWorkerStep("weighted_link", "strength", fmt.Sprintf(mentionsSQL, bodySQL, fromFiles), weightedLinkType); err != nil {
		return err
	}
	if err := r.StoreResult("link", "SELECT origin, destination, internal_coherence, external_coherence, prob_rel FROM weighted_link"); err != nil {
		return err
	}
	r.indexed.Links, err = r.queryCount("SELECT count(*) AS n FROM link")
	r.appendReport(r.indexed.String())
	return err
}

// linkRow is a destination if Origin is 0, and otherwise a mention of a link to the preceding destination.
type linkRow struct {
	Destination, Origin int64
	Body                index.Bag
	index.Mention
}

func (w *worker) computeStrengths() error {
	var page linkRow
	var destination *index.Destination
	var origin int64
	var mentions []index.Mention
	flush := func() error {
		if len(mentions) == 0 {
			return nil
		}
		if destination == nil {
			destination = index.NewDestination(page.Body)
		}
		weighted := destination.ComputeStrength(mentions)
		mentions = mentions[:0]
		return w.out.Encode(struct {
			Origin      int64 `json:"origin"`
			Destination int64 `json:"destination"`
			index.WeightedLink
		}{origin, page.Destination, weighted})
	}
	err := submit.ReadJSON(w.in, func(row linkRow) (err error) {
		if row.Origin != origin {
			err = flush()
		}
		origin = row.Origin
		if origin == 0 {
			page, destination = row, nil
		} else {
			mentions = append(mentions, row.Mention)
		}
		return err
	})
	if err != nil {
		return err
	}
	return flush()
}
