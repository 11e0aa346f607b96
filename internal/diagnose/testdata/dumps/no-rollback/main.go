package main

import (
	"context"
	"database/sql"
	"errors"
	"net/http"

	"example.com/dumps/drive"
)

func inTransaction(db *sql.DB, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(context.Background(), nil) // root
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return err // root
	}
	return tx.Commit()
}

func main() {
	db := drive.Database()
	db.SetMaxOpenConns(4)
	drive.Serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		inTransaction(db, func(tx *sql.Tx) error {
			if r.URL.Path == "/bad" {
				return errors.New("bad")
			}
			_, err := tx.Exec("update")
			return err
		})
	}), "/good", "/bad")
}
