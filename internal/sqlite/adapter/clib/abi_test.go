//go:build cgo

package clib_test

import (
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestSlotNumbersMatchSQLiteHeader(t *testing.T) {
	driverDirectory, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/mattn/go-sqlite3").Output()
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(readFile(t, strings.TrimSpace(string(driverDirectory))+"/sqlite3ext.h"), "struct sqlite3_api_routines {")
	fields := strings.Split(regexp.MustCompile(`(?s)/\*.*?\*/`).ReplaceAllString(table, ""), ";")
	definitions := regexp.MustCompile(`#define sqlite3_(\w+) API\((\d+)`).FindAllStringSubmatch(readFile(t, "sqlite.h"), -1)
	if len(definitions) == 0 {
		t.Fatal("sqlite.h defines no functions")
	}
	for _, function := range definitions {
		slot, _ := strconv.Atoi(function[2])
		if field := fields[slot]; !regexp.MustCompile(`\*\s*` + function[1] + `x?\s*\)`).MatchString(field) {
			t.Errorf("slot %d is %s, not %s", slot, field, function[1])
		}
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
