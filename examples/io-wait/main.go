// Command io-wait totals shopping baskets with prices from an HTTP catalogue.
//
// Fault: it makes one request per item and waits for each answer before it
// asks again (the N+1 query), so the run is round trips and the Ps idle.
//
// Repair (-fixed): ask for all of a basket's prices in one request.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"time"
)

const baskets, items = 6, 45

func catalogue(w http.ResponseWriter, r *http.Request) {
	time.Sleep(5 * time.Millisecond) // stands in for the distance to the server
	var prices []uint32
	for _, sku := range r.URL.Query()["sku"] {
		prices = append(prices, crc32.ChecksumIEEE([]byte(sku))%10_000)
	}
	if err := json.NewEncoder(w).Encode(prices); err != nil {
		log.Print(err)
	}
}

func fetchPrices(base string, skus []string) (prices []uint32, err error) {
	resp, err := http.Get(base + "?" + url.Values{"sku": skus}.Encode())
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, resp.Body.Close()) }()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("catalogue: %s", resp.Status)
	}
	err = json.NewDecoder(resp.Body).Decode(&prices)
	return prices, err
}

func fetchOneByOne(base string, skus []string) ([]uint32, error) {
	var prices []uint32
	for _, sku := range skus {
		price, err := fetchPrices(base, []string{sku})
		if err != nil {
			return nil, err
		}
		prices = append(prices, price...)
	}
	return prices, nil
}

func main() {
	fixed := flag.Bool("fixed", false, "make one request per basket")
	flag.Parse()

	fetch := fetchOneByOne
	if *fixed {
		fetch = fetchPrices
	}
	server := httptest.NewServer(http.HandlerFunc(catalogue))
	defer server.Close()

	arrivals := time.NewTicker(200 * time.Millisecond)
	defer arrivals.Stop()
	var total uint32
	var slowest time.Duration
	for basket := range baskets {
		<-arrivals.C
		skus := make([]string, items)
		for i := range skus {
			skus[i] = fmt.Sprintf("item-%d", basket*items+i)
		}
		start := time.Now()
		prices, err := fetch(server.URL, skus)
		if err != nil {
			log.Fatal(err)
		}
		slowest = max(slowest, time.Since(start))
		for _, price := range prices {
			total += price
		}
	}
	fmt.Printf("checksum=%x slowest=%dms\n", total, slowest.Milliseconds())
}
