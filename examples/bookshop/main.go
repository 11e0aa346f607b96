// Command bookshop serves a catalogue and its sales reports from PostgreSQL.
//
// Both share one small pool, so a dashboard that asks for its reports leaves no
// connection for the catalogue. With -report-pool the reports get their own.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

type shop struct {
	catalogue, reports *pgxpool.Pool
}

func (s *shop) book(w http.ResponseWriter, r *http.Request) {
	var book struct {
		Title string
		Cents int
	}
	row := s.catalogue.QueryRow(r.Context(), bookQuery, r.PathValue("id"))
	err := row.Scan(&book.Title, &book.Cents)
	reply(w, book, err)
}

func (s *shop) report(w http.ResponseWriter, r *http.Request) {
	var cents int64
	row := s.reports.QueryRow(r.Context(), reportQuery, r.PathValue("region"))
	err := row.Scan(&cents)
	reply(w, cents, err)
}

func reply[T any](w http.ResponseWriter, value T, err error) {
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		http.Error(w, "not found", http.StatusNotFound)
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	default:
		_ = json.NewEncoder(w).Encode(value) // fails only if the client has gone
	}
}

func openPool(url string) *pgxpool.Pool {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		log.Fatalf("DATABASE_URL: %v", err)
	}
	config.MaxConns = 4
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		log.Fatal(err)
	}
	return pool
}

func main() {
	address := flag.String("address", "127.0.0.1:8080", "where to listen")
	reportPool := flag.Bool("report-pool", false, "give the reports a pool of their own")
	flag.Parse()

	url := os.Getenv("DATABASE_URL")
	pool := openPool(url)
	s := &shop{catalogue: pool, reports: pool}
	if *reportPool {
		s.reports = openPool(url)
	}
	if _, err := pool.Exec(context.Background(), schema); err != nil {
		log.Fatalf("%v\nSet DATABASE_URL, or run this under scripts/with-postgres.", err)
	}

	mux := http.NewServeMux()
	mux.HandleFunc("GET /books/{id}", s.book)
	mux.HandleFunc("GET /reports/{region}", s.report)
	mux.HandleFunc("GET /ready", func(http.ResponseWriter, *http.Request) {})
	server := &http.Server{Addr: *address, Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}
