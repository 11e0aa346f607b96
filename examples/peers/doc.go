// Package peers holds the benchmarks that set kit beside what people use
// otherwise. They live here because kit requires no other module.
package peers
