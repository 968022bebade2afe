package adapter

// A schema name refers to another database after DETACH and ATTACH, or after sqlite3_deserialize. The data
// version restarts then, and a copy has the same schema version as its original, so neither shows the change.

func (c *conn) Cache() map[any]any {
	if c.needsCacheCheck {
		c.needsCacheCheck = false
		// Both checks always run, because each also records the current state.
		isExpired, isDeserialized := c.pollSentinel(), c.markDeserializedSchemas()
		if isExpired || isDeserialized {
			clear(c.cache)
		}
		if isDeserialized {
			c.statements.clear() // Their root page numbers may be those of the previous database.
		}
	}
	return c.cache
}

// pollSentinel reports whether SQLite may have expired all statements since the last call, as DETACH does.
func (c *conn) pollSentinel() (isExpired bool) {
	if c.sentinel == nil {
		if c.connectCloseHook() {
			c.sentinel, _, _ = c.db.Prepare("SELECT 1") // After an error it is nil, and the next call retries.
		}
		return true
	}
	reprepareCount := c.sentinel.ReprepareCount()
	_, _, err := c.sentinel.Step(nil)
	_ = c.sentinel.Bind(nil) // Without arguments it only resets, and cannot fail.
	return err != nil || c.sentinel.ReprepareCount() != reprepareCount
}

func (c *conn) finalizeSentinel() {
	if c.sentinel != nil {
		c.sentinel.Finalize()
		c.sentinel = nil
	}
}

// markDeserializedSchemas reports whether a schema was deserialized since the last call. sqlite3_deserialize expires
// no statement, but it resets the size limit of the database, so the lowest bit of that limit serves as a mark.
// The bit has no other effect, because the size of a database is a multiple of its page size.
func (c *conn) markDeserializedSchemas() (foundUnmarked bool) {
	for schemaIndex := 0; ; schemaIndex++ {
		limit, exists := c.db.SizeLimit(schemaIndex, -1)
		if !exists {
			return foundUnmarked
		}
		if limit >= 0 && limit%2 == 0 {
			c.db.SizeLimit(schemaIndex, limit+1)
			foundUnmarked = true
		}
	}
}
