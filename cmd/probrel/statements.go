package main

import (
	"strings"

	"github.com/probrel/probrel/internal/lazyregexp"
)

// tokenPattern matches a comment, a quoted string or name, a word or a symbol. An unterminated token extends to the end.
var tokenPattern = lazyregexp.New(`(?s)(?:--|#)[^\n]*|/\*.*?(?:\*/|\z)|'[^']*'?|"[^"]*"?|` + "`[^`]*`?" + `|\[[^\]]*\]?|[\w$\x{80}-\x{10ffff}]+|\S`)

// splitStatements returns the complete statements of script, and the unterminated rest, both without leading comments.
// A semicolon ends any statement, a period ends PDatalog, and a newline ends a dot command. As in
// sqlite3_complete, only `; END ;` ends a trigger.
func splitStatements(script string) (statements []string, rest string) {
	start := -1
	var words []string // the current statement's tokens, in upper case
	for offset := 0; ; {
		span := tokenPattern.FindStringIndex(script[offset:])
		if span == nil {
			break
		}
		tokenStart, token := offset+span[0], script[offset+span[0]:offset+span[1]]
		offset += span[1]
		switch {
		case isComment(token), token == ";" && start < 0:
			continue
		case token == "." && start < 0:
			line, _, _ := strings.Cut(script[tokenStart:], "\n")
			statements, offset = append(statements, strings.TrimRight(line, "; \t\r")), tokenStart+len(line)
			continue
		case start < 0:
			start = tokenStart
		}
		if token == ";" && (!isCreateTrigger(words) || words[len(words)-1] == "END" && words[len(words)-2] == ";") ||
			token == "." && (offset == len(script) || script[offset] <= ' ') && isPDatalog(script[start:offset]) {
			statements, start, words = append(statements, script[start:offset]), -1, words[:0]
			continue
		}
		words = append(words, strings.ToUpper(token))
	}
	if start >= 0 {
		rest = script[start:]
	}
	return statements, rest
}

func isComment(token string) bool {
	return strings.HasPrefix(token, "--") || token[0] == '#' || len(token) > 3 && strings.HasPrefix(token, "/*") && strings.HasSuffix(token, "*/")
}

func isCreateTrigger(words []string) bool {
	if len(words) < 3 || words[0] != "CREATE" {
		return false
	}
	return words[1] == "TRIGGER" || strings.HasPrefix(words[1], "TEMP") && words[2] == "TRIGGER"
}

var (
	pdatalogStartPattern = lazyregexp.New("^(?:\\?-|[0-9`]|(?:use|include|observe|option|iterate|demand)\\s|[\\pL_][\\pL\\pN_]*\\s*[(.;])")
	// ambiguousKeywordPattern matches the SQL statements that can also start like a fact. None of them modifies a row.
	ambiguousKeywordPattern = lazyregexp.New(`(?i)^(?:select|values|begin|commit|end|rollback|vacuum|analyze|reindex)\b`)
	identifierPattern       = lazyregexp.New(`^[\pL_][\pL\pN_]*$`)
	sqlConstantPattern      = lazyregexp.New(`(?i)^(?:null|true|false|current_(?:date|time|timestamp))$`)
)

func isPDatalog(statement string) bool {
	var tokens []string
	for _, token := range tokenPattern.FindAllString(statement, -1) {
		if token == "-" && len(tokens) > 0 && tokens[len(tokens)-1] == ":" {
			return true
		}
		if !isComment(token) && token != ";" {
			tokens = append(tokens, token)
		}
	}
	return pdatalogStartPattern.MatchString(statement) && (!ambiguousKeywordPattern.MatchString(statement) || isKeywordFact(tokens))
}

// isKeywordFact reports whether tokens, which start with a SQL keyword, are a fact and not valid SQL.
// So end(b); and values(a); are facts, while end; and values(1); are SQL unless they end with a period.
func isKeywordFact(tokens []string) bool {
	last := len(tokens) - 1
	switch {
	case last < 1:
		return false
	case tokens[last] == ".":
		return last == 1 || tokens[last-1] == ")"
	case tokens[1] != "(":
		return false
	case !strings.EqualFold(tokens[0], "select") && !strings.EqualFold(tokens[0], "values"):
		return true
	}
	hasIdentifierArgument := false
	for i := 2; i < last; i++ {
		if tokens[i] == "(" || tokens[i] == ")" || strings.EqualFold(tokens[i], "select") {
			return false
		}
		isArgument := (i == 2 || tokens[i-1] == ",") && (i == last-1 || tokens[i+1] == ",")
		hasIdentifierArgument = hasIdentifierArgument || isArgument && identifierPattern.MatchString(tokens[i]) && !sqlConstantPattern.MatchString(tokens[i])
	}
	return hasIdentifierArgument && tokens[last] == ")"
}
