package main

import (
	"context"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/sqlite/callback"
	"github.com/probrel/probrel/internal/sqlite/eponymous"
	"github.com/probrel/probrel/internal/sqlite/host"
)

type tableEntry struct{ Name, Type string }

// listTables returns the tables and views of the main database, including those that have no row in sqlite_master.
func (s *session) listTables(ctx context.Context) ([]tableEntry, error) {
	var tables []tableEntry
	if err := s.conn.SelectContext(ctx, &tables, "SELECT name, type FROM sqlite_master WHERE type IN ('table', 'view')"); err != nil {
		return nil, err
	}
	err := callback.Run(ctx, s.conn, func(conn host.Conn) error {
		definitions, err := eponymous.ListTables(conn, "main")
		for _, definition := range definitions {
			tables = append(tables, tableEntry{definition.Name, "table"})
		}
		return err
	})
	slices.SortFunc(tables, func(a, b tableEntry) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(tables), err
}

// printTables implements .tables.
func (s *session) printTables(ctx context.Context) error {
	tables, err := s.listTables(ctx)
	if err != nil {
		return err
	}
	tables = slices.DeleteFunc(tables, func(table tableEntry) bool {
		return strings.HasPrefix(table.Name, "probrel_") || strings.HasPrefix(table.Name, "sqlite_")
	})
	return printItems(s.out, []string{"name", "type"}, tables, func(table tableEntry) []any { return []any{table.Name, table.Type} })
}
