// Package e2e holds the tests that use the built binary as a user would.
package e2e
