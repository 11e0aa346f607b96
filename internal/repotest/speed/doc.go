// Package speed benchmarks a whole diagnosis beside other readers of the same trace. It has only test files.
package speed
