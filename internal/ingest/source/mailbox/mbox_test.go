package mailbox

import (
	"bufio"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestSplitMboxRestoresEscapedLines(t *testing.T) {
	const envelope = "From a@b Mon May  4 10:00:00 2026\n"
	lines := []string{envelope, ">From x\n", ">>From y\n", "From: a\n", "To: b\n", "\n", "> quote\r\n", "text From z\n"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var expected, escaped string
		for range random.IntN(8) {
			line := lines[random.IntN(len(lines))]
			expected += line
			if strings.HasPrefix(strings.TrimLeft(line, ">"), "From ") {
				line = ">" + line
			}
			escaped += line
		}
		messageCount := 0
		err := splitMbox(bufio.NewReader(strings.NewReader(strings.Repeat(envelope+escaped, 2))), func(actual []byte, isLast bool) error {
			messageCount++
			if string(actual) != expected || isLast != (messageCount == 2) {
				t.Errorf("actual %q, %v; expected %q", actual, isLast, expected)
			}
			return nil
		})
		if err != nil || messageCount != 2 {
			t.Fatalf("%q: actual %d messages, %v", escaped, messageCount, err)
		}
	}
}
