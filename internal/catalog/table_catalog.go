package catalog

import (
	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/internal/sqlite/host"
)

// NewTableCatalog describes the tables and views of the attached database schemaName.
func NewTableCatalog(conn host.Conn, schemaName string) check.Catalog {
	return &tableCatalog{conn: conn, schema: schemaName}
}
