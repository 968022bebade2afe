package option

import (
	"reflect"
	"slices"
	"testing"
)

type embeddedOptions struct {
	Extra []string `option:"*"`
}

type sampleOptions struct {
	embeddedOptions
	Files   []string `option:"file"`
	Name    string   `option:"key_prefix"`
	Count   int      `option:"count"`
	Epsilon float64  `option:"epsilon"`
	Stem    *bool    `option:"stem"`
	Replace bool     `option:"replace"`
	Ignored string
}

func TestDecodeThenEncodePreservesEveryArgument(t *testing.T) {
	options := Decode[sampleOptions]([]string{"file=a=b.csv", "key-prefix=x", "count=0", "file=", "epsilon=0.01", "stem=false", "replace=true", "other=1"})
	expected := sampleOptions{
		Extra: []string{"count=0", "other=1"}, Files: []string{"a=b.csv", ""}, Name: "x", Epsilon: 0.01, Stem: new(false), Replace: true,
	}
	if !reflect.DeepEqual(options, expected) {
		t.Errorf("Decode returned %+v, expected %+v", options, expected)
	}
	expectedArgs := []string{"file=a=b.csv", "file=", "key_prefix=x", "epsilon=0.01", "stem=false", "replace=true", "count=0", "other=1"}
	if actual := Encode(options); !slices.Equal(actual, expectedArgs) {
		t.Errorf("Encode returned %q, expected %q", actual, expectedArgs)
	}
}
