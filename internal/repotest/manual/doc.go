// Package manual tests the repository as a whole: its manual, and the direction of its imports.
package manual
