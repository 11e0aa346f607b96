// Secretresolve fills in the credentials of each build plan.
package main

import (
	"bytes"
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"golang.org/x/sync/errgroup"
)

type Vault struct {
	base   string
	client *http.Client
}

func NewVault(base string, conf *tls.Config) *Vault {
	transport := &http.Transport{
		TLSClientConfig:     conf,
		MaxIdleConns:        100,
		MaxIdleConnsPerHost: 100,
		IdleConnTimeout:     90 * time.Second,
	}
	return &Vault{base, &http.Client{Transport: transport, Timeout: 10 * time.Second}}
}

func (v *Vault) Get(name string) ([]byte, error) {
	resp, err := v.client.Get(v.base + "/v1/data/" + name)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", name, resp.Status)
	}
	return io.ReadAll(resp.Body)
}

// resolve fetches all the variables of one plan.
func resolve(v *Vault, plan int) ([][]byte, error) {
	values := make([][]byte, 16)
	var g errgroup.Group
	for i := range values {
		g.Go(func() (err error) {
			values[i], err = v.Get(fmt.Sprintf("plan%d/var%d", plan, i))
			return err
		})
	}
	return values, g.Wait()
}

func main() {
	srv := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(time.Millisecond)
		fmt.Fprintf(w, "%x", sha256.Sum256([]byte(r.URL.Path)))
	}))
	srv.Config.ErrorLog = log.New(io.Discard, "", 0)
	srv.StartTLS()
	defer srv.Close()

	vault := NewVault(srv.URL, srv.Client().Transport.(*http.Transport).TLSClientConfig)
	h := crc32.NewIEEE()
	for plan := range 80 {
		values, err := resolve(vault, plan)
		if err != nil {
			log.Fatal(err)
		}
		h.Write(bytes.Join(values, nil))
	}
	fmt.Printf("plans %08x\n", h.Sum32())
}
