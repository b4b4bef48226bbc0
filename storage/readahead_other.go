//go:build !unix

package storage

// readAhead has nothing to do where bbolt leaves reading ahead on.
func (t *txn) readAhead() {}
