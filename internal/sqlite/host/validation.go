package host

// Validation skips the query that validates a cached value while the database's content is unchanged.
// The zero value is ready to use. It must be stored in Conn.Cache, which is cleared when a database is replaced.
type Validation struct {
	dataVersion uint32
	hasVersion  bool
}

// Check returns isValid(), or true if that was its result for the current content of the attached database schema.
func (v *Validation) Check(conn Conn, schema string, isValid func() bool) bool {
	// The version is read first, so that a concurrent commit causes another validation.
	dataVersion, isStable := conn.DataVersion(schema)
	if isStable && v.hasVersion && dataVersion == v.dataVersion {
		return true
	}
	result := isValid()
	v.dataVersion, v.hasVersion = dataVersion, result && isStable
	return result
}
