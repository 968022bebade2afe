package option

import (
	"slices"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/sqlite/value"
)

func TestSetParsesNamedAndPositionalArguments(t *testing.T) {
	s := Parse([]value.Value{value.Text("Stop-Rule=yes"), {}, value.Text("./a=b.csv"), value.Int(7), value.Text("k=1"), value.Text("k=2"), value.Text("to=a=b")})
	if !s.Bool("stop_rule", false) || s.Int("k", 0) != 2 || s.Float("alpha", 0.5) != 0.5 {
		t.Error("an option is misread")
	}
	if positional, unread := s.Positional(), s.TakeUnread(); !slices.Equal(positional, []string{"./a=b.csv", "7"}) || !slices.Equal(unread, []string{"to=a=b"}) || s.Err() != nil {
		t.Errorf("positional %q, unread %q, error %v", positional, unread, s.Err())
	}
}

func TestErrNamesTheInvalidArgument(t *testing.T) {
	for arg, expected := range map[string]string{
		"alpah=1":   `no option "alpah" here; the options are: alpha, on`,
		"alpha=NaN": `alpha must be a number, not "NaN"`,
		"on=maybe":  "true or false",
		"alpha":     "must have the form name=value",
	} {
		s := NewSet(arg)
		s.Float("alpha", 1)
		s.Bool("on", false)
		if err := s.Err(); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s gives %v, expected %s", arg, err, expected)
		}
	}
}
