// Package workflow implements the operations that the SQL functions and the root package share.
// Each function reads its options from an option.Set, and returns a typed result.
package workflow
