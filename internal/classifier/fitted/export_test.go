package fitted

// IsTFIDFPerPage reports whether computeTFIDF can process the pages in batches.
func (m *Model) IsTFIDFPerPage() bool {
	return isPerPage(m.program.Session().NewScope(m.rules), tfidf, termCount)
}
