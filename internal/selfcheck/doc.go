// Package selfcheck tests the repository as a whole: its manual, and the direction of its imports.
package selfcheck
