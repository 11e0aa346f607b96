package main

import (
	"database/sql"
	"net/http"

	"example.com/dumps/drive"
)

func connect() (*sql.DB, error) { return sql.Open("numbers", "") }

func main() {
	drive.Database()
	drive.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		db, err := connect() // root
		if err != nil {
			return
		}
		db.Exec("insert")
	}), "/")
}
