// Package frozen has no code. Its tests hold what users rely on from one release
// to the next: the exported API, and the documents that they have saved.
//
// To add to either, run the tests with -update, which never removes a line.
package frozen
