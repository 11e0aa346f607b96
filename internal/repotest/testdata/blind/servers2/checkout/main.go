// Checkout keeps shopping baskets and takes payment for them.
package main

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"blind/servers2/load"
)

var fixed = flag.Bool("fixed", false, "use the alternative implementation")

type shop struct {
	db       *sql.DB
	client   *http.Client
	payments string
}

func (s *shop) addItem(c *gin.Context) {
	_, err := s.db.ExecContext(c.Request.Context(), "INSERT INTO items (basket) VALUES (?)", c.Param("id"))
	if err != nil {
		c.AbortWithError(http.StatusInternalServerError, err)
		return
	}
	c.Status(http.StatusCreated)
}

func (s *shop) purchase(c *gin.Context) {
	place := s.placeOrder
	if *fixed {
		place = s.placeOrderInSteps
	}
	if err := place(c.Request.Context(), c.Param("id")); err != nil {
		c.AbortWithError(http.StatusInternalServerError, err)
		return
	}
	c.JSON(http.StatusOK, gin.H{"order": c.Param("id")})
}

func (s *shop) placeOrder(ctx context.Context, id string) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if _, err := tx.ExecContext(ctx, "INSERT INTO orders (id) VALUES (?)", id); err != nil {
		return err
	}
	if err := s.charge(id); err != nil {
		return err
	}
	return tx.Commit()
}

func (s *shop) placeOrderInSteps(ctx context.Context, id string) error {
	if _, err := s.db.ExecContext(ctx, "INSERT INTO orders (id, paid) VALUES (?, false)", id); err != nil {
		return err
	}
	if err := s.charge(id); err != nil {
		return err
	}
	_, err := s.db.ExecContext(ctx, "UPDATE orders SET paid = true WHERE id = ?", id)
	return err
}

func (s *shop) charge(id string) error {
	resp, err := s.client.Post(s.payments+"/charges/"+id, "application/json", nil)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("charge %s: %s", id, resp.Status)
	}
	_, err = io.Copy(io.Discard, resp.Body)
	return err
}

// memDB stands in for a database driver, its connections and transactions.
type memDB struct{}

func (memDB) Connect(context.Context) (driver.Conn, error) { return memDB{}, nil }
func (memDB) Driver() driver.Driver                        { return memDB{} }
func (memDB) Open(string) (driver.Conn, error)             { return memDB{}, nil }
func (memDB) Prepare(string) (driver.Stmt, error)          { return nil, errors.ErrUnsupported }
func (memDB) Begin() (driver.Tx, error)                    { return memDB{}, nil }
func (memDB) Close() error                                 { return nil }
func (memDB) Commit() error                                { return nil }
func (memDB) Rollback() error                              { return nil }

func (memDB) ExecContext(context.Context, string, []driver.NamedValue) (driver.Result, error) {
	time.Sleep(time.Millisecond)
	return driver.RowsAffected(1), nil
}

func main() {
	flag.Parse()
	db := sql.OpenDB(memDB{})
	db.SetMaxOpenConns(4)
	db.SetMaxIdleConns(4)
	s := &shop{db: db, client: load.NewClient()}
	s.payments = load.Backend("POST /charges/{id}", 55*time.Millisecond, `{"paid":true}`)

	var rec load.Recorder
	gin.SetMode(gin.ReleaseMode)
	r := gin.New()
	r.Use(func(c *gin.Context) {
		defer rec.Observe(c.FullPath(), time.Now())
		c.Next()
	})
	r.POST("/basket/:id", s.addItem)
	r.POST("/purchase/:id", s.purchase)

	base := load.Serve(r)
	load.Run(
		load.Stream{Every: 5 * time.Millisecond, Call: load.Request("POST", base+"/basket/{n}")},
		load.Stream{Every: 60 * time.Millisecond, Call: load.Request("POST", base+"/purchase/{n}")},
		load.Stream{Every: 350 * time.Millisecond, Burst: 4, Call: load.Request("POST", base+"/purchase/sale-{n}")},
	)
	rec.Print()
}
