//go:build ci

package docs_test

func init() { runsCIExamples = true }
