// Keyderive derives the storage key of each imported account.
package main

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"log"
	"runtime"
	"sync"

	"github.com/panjf2000/ants/v2"
)

type Account struct {
	Name, Phrase string
	Key          []byte
	Err          error
}

type Params struct {
	Rounds, Length int
}

func (p Params) derive(a *Account) {
	a.Key, a.Err = pbkdf2.Key(sha256.New, a.Phrase, []byte(a.Name), p.Rounds, p.Length)
}

func deriveAll(p Params, accounts []Account) error {
	workers, err := ants.NewPool(runtime.GOMAXPROCS(0))
	if err != nil {
		return err
	}
	defer workers.Release()
	var wg sync.WaitGroup
	defer wg.Wait()
	for i := range accounts {
		wg.Add(1)
		err := workers.Submit(func() {
			defer wg.Done()
			p.derive(&accounts[i])
		})
		if err != nil {
			wg.Done()
			return err
		}
	}
	return nil
}

func main() {
	accounts := make([]Account, 200)
	for i := range accounts {
		accounts[i] = Account{Name: fmt.Sprint("user", i), Phrase: fmt.Sprint("sample phrase ", i*i)}
	}
	if err := deriveAll(Params{Rounds: 72_000, Length: 32}, accounts); err != nil {
		log.Fatal(err)
	}
	h := crc32.NewIEEE()
	for _, a := range accounts {
		if a.Err != nil {
			log.Fatal(a.Err)
		}
		h.Write(a.Key)
	}
	fmt.Printf("keys %08x\n", h.Sum32())
}
