package drive

import (
	"database/sql"
	"database/sql/driver"
	"io"
	"time"
)

// Database returns a pool whose every query gives three rows of one number.
func Database() *sql.DB {
	sql.Register("numbers", numbers{})
	db, _ := sql.Open("numbers", "")
	return db
}

type numbers struct{ left *int }

func (numbers) Open(string) (driver.Conn, error)           { return numbers{}, nil }
func (numbers) Prepare(string) (driver.Stmt, error)        { return numbers{}, nil }
func (numbers) Begin() (driver.Tx, error)                  { return numbers{}, nil }
func (numbers) Exec([]driver.Value) (driver.Result, error) { return driver.RowsAffected(1), nil }
func (numbers) Close() error                               { return nil }
func (numbers) Commit() error                              { return nil }
func (numbers) Rollback() error                            { return nil }
func (numbers) NumInput() int                              { return -1 }
func (numbers) Columns() []string                          { return []string{"n"} }

func (numbers) Query([]driver.Value) (driver.Rows, error) {
	time.Sleep(40 * time.Millisecond)
	return numbers{new(3)}, nil
}

func (n numbers) Next(row []driver.Value) error {
	if *n.left--; *n.left < 0 {
		return io.EOF
	}
	row[0] = int64(*n.left)
	return nil
}
