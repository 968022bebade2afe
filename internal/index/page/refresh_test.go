package page

import "testing"

func TestFindRefreshAcceptsOnlyImmediateRefresh(t *testing.T) {
	for source, expected := range map[string]string{
		`<meta http-equiv=refresh content="0; url=/new">`:                      "/new",
		`<META CONTENT="0;URL='a?b=1&amp;c'" HTTP-EQUIV="REFRESH"/>`:           "a?b=1&c",
		`<meta http-equiv=Refresh content="0.5, new">`:                         "new",
		`<meta http-equiv=refresh content="5; url=/new">`:                      "",
		`<meta http-equiv=refresh content="05; url=/new">`:                     "",
		`<meta http-equiv=refresh content="0">`:                                "",
		`<meta name=refresh content="0; url=/new">`:                            "",
		`<noscript><meta http-equiv=refresh content="0; url=/new"></noscript>`: "",
		`<template><meta http-equiv=refresh content="0; url=/new"></template>`: "",
		`<!-- <meta http-equiv=refresh content="0; url=/new"> -->`:             "",
	} {
		if actual, _ := FindRefresh(source); actual != expected {
			t.Errorf("FindRefresh(%s) = %q, expected %q", source, actual, expected)
		}
	}
}
