package main

import (
	"database/sql"
	"fmt"
	"net/http"

	"example.com/dumps/drive"
)

type repo struct{ db *sql.DB }

func (r repo) sum() (sum int, err error) {
	rows, err := r.db.Query("select n")
	if err != nil {
		return 0, err
	}
	for rows.Next() {
		var n int
		rows.Scan(&n)
		sum += n
	}
	return sum, rows.Err()
}

func (r repo) contains(wanted int) (bool, error) {
	rows, err := r.db.Query("select n") // root
	if err != nil {
		return false, err
	}
	for rows.Next() {
		var n int
		rows.Scan(&n)
		if n == wanted {
			return true, nil // root
		}
	}
	return false, rows.Err()
}

func main() {
	r := repo{drive.Database()}
	r.db.SetMaxOpenConns(5)
	mux := http.NewServeMux()
	mux.HandleFunc("/sum", func(w http.ResponseWriter, _ *http.Request) { n, _ := r.sum(); fmt.Fprint(w, n) })
	mux.HandleFunc("/has", func(w http.ResponseWriter, _ *http.Request) { ok, _ := r.contains(2); fmt.Fprint(w, ok) })
	drive.Serve(mux, "/sum", "/has")
}
