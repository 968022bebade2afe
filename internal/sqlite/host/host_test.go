package host_test

import (
	"math"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/testutil/hosttest/conntest"
)

func TestLiteralsAndIdentifiersRoundTrip(t *testing.T) {
	conn := conntest.New(t)
	name := host.QuoteIdentifier(`select "日本"; --`)
	for _, v := range []value.Value{
		{}, value.Int(math.MinInt64), value.Real(3), value.Real(-0.1), value.Real(1e300), value.Real(math.Inf(-1)),
		value.Text(""), value.Text("it's\x00'); --"), value.Blob("\x00\xff"),
	} {
		if actual, err := host.QueryValue(conn, "SELECT "+name+" FROM (SELECT "+host.FormatLiteral(v)+" AS "+name+")"); actual != v || err != nil {
			t.Errorf("%s was read back as %q, %v", host.FormatLiteral(v), actual, err)
		}
	}
}

func TestInserterWritesEveryRow(t *testing.T) {
	conn := conntest.New(t)
	err := host.Exec(conn, "CREATE TABLE t(n PRIMARY KEY, text)")
	inserter := host.NewInserter(conn, "INSERT INTO t", 2, "ON CONFLICT DO NOTHING")
	for i := 0; i < 1234 && err == nil; i++ {
		// The long texts make some batches reach the byte limit.
		err = inserter.Add(value.Int(int64(i%1000)), value.Text(strings.Repeat("x", i/900*20_000)))
	}
	if err == nil {
		err = inserter.Flush()
	}
	if actual, _ := host.QueryValue(conn, "SELECT sum(n) || ' ' || sum(length(text)) FROM t"); actual.String() != "499500 2000000" || err != nil {
		t.Errorf("the sums are %s, %v", actual, err)
	}
}
