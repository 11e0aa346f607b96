// Ledgerimport replays a day's entries into a scratch ledger.
package main

import (
	"encoding/binary"
	"fmt"
	"log"
	"os"
	"path/filepath"

	bolt "go.etcd.io/bbolt"
)

var balances = []byte("balances")

type Ledger struct{ db *bolt.DB }

func OpenLedger(dir string) (*Ledger, error) {
	db, err := bolt.Open(filepath.Join(dir, "ledger.db"), 0o600, &bolt.Options{NoSync: true})
	if err != nil {
		return nil, err
	}
	return &Ledger{db}, db.Update(func(tx *bolt.Tx) error {
		_, err := tx.CreateBucket(balances)
		return err
	})
}

func (l *Ledger) write(fn func(*bolt.Bucket) error) error {
	return l.db.Update(func(tx *bolt.Tx) error { return fn(tx.Bucket(balances)) })
}

// Post credits an account and returns its new balance.
func (l *Ledger) Post(account string, cents uint64) (balance uint64, err error) {
	err = l.write(func(b *bolt.Bucket) error {
		balance = cents
		if old := b.Get([]byte(account)); old != nil {
			balance += binary.BigEndian.Uint64(old)
		}
		return b.Put([]byte(account), binary.BigEndian.AppendUint64(nil, balance))
	})
	return balance, err
}

func run() error {
	dir, err := os.MkdirTemp("", "ledger")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	l, err := OpenLedger(dir)
	if err != nil {
		return err
	}
	defer l.db.Close()
	var check uint64
	for i := range uint64(140) {
		balance, err := l.Post(fmt.Sprint("acct-", i%11), 100+i*37)
		if err != nil {
			return err
		}
		check = check*31 + balance
	}
	fmt.Printf("check %x\n", check)
	return nil
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
