//go:build ci

package source

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/ingest/source/table"
)

func TestRowLimitAppliesExactlyAtItsEdge(t *testing.T) {
	const tooLarge = "over the limit of 256 MiB"
	checkLimitEdges(t, []limitCase{
		{"CSV", table.MaxRowBytes, func(size int) string {
			return "url,label,x\na,b," + strings.Repeat("x", size-len("a,b,")) + "\r\nc,d,e"
		}, tooLarge},
		{"JSON", table.MaxRowBytes, func(size int) string {
			const prefix, suffix = `{"url":"a","label":"b","x":"`, `"}`
			return prefix + strings.Repeat("x", size-len(prefix+suffix)) + suffix
		}, tooLarge},
	})
}

func TestMailHasTheSameWordsAsInPython(t *testing.T) {
	// Python implements neither standard, and leaves a control character or a split word.
	expectedBodyBySubject := map[string]string{
		"latin1 w/ 1252": "cœur don’t",    // The WHATWG Encoding Standard reads ISO-8859-1 as Windows-1252.
		"flowed":         "extraordinary", // RFC 3676
	}
	const path = "testdata/mime.mbox"
	output, err := exec.Command(os.Getenv("PROBREL_PYTHON"), "testdata/decode_mbox.py", path).Output()
	var peerMessages []*decodedMessage
	if err == nil {
		err = json.Unmarshal(output, &peerMessages)
	}
	messages := readMessages(t, path)
	if err != nil || len(messages) != len(peerMessages) {
		t.Fatalf("%d messages, and %d from Python: %v", len(messages), len(peerMessages), err)
	}
	comparedCount := 0
	for i, expected := range peerMessages {
		if expected == nil {
			continue
		}
		if body, found := expectedBodyBySubject[expected.Subject]; found {
			expected.Body = body
		}
		comparedCount++
		if messages[i] != *expected {
			t.Errorf("message %d: actual %.200q; Python has %.200q", i+1, messages[i], *expected)
		}
	}
	t.Logf("compared %d of %d messages", comparedCount, len(messages))
	if comparedCount < len(messages)/2 {
		t.Errorf("Python decoded only %d of %d messages", comparedCount, len(messages))
	}
}
