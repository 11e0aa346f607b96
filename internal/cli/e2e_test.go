//go:build e2e

package cli

func init() { e2e = true }
