// Tokengate serves user profiles and signs each reply with the issuer's current key.
package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"flag"
	"log"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"
	"golang.org/x/sync/singleflight"

	"blind/servers2/load"
)

var fixed = flag.Bool("fixed", false, "use the alternative implementation")

const keyTTL = 400 * time.Millisecond

type keySet struct {
	Secret  string `json:"secret"`
	expires time.Time
}

type keyCache struct {
	client  *http.Client
	issuer  string
	group   singleflight.Group
	current atomic.Pointer[keySet]
}

func (k *keyCache) get() (*keySet, error) {
	set := k.current.Load()
	if set != nil && time.Now().Before(set.expires) {
		return set, nil
	}
	if *fixed && set != nil {
		k.group.DoChan("keys", k.fetch)
		return set, nil
	}
	v, err, _ := k.group.Do("keys", k.fetch)
	if err != nil {
		return nil, err
	}
	return v.(*keySet), nil
}

func (k *keyCache) fetch() (any, error) {
	resp, err := k.client.Get(k.issuer + "/keys")
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	set := &keySet{expires: time.Now().Add(keyTTL)}
	if err := json.NewDecoder(resp.Body).Decode(set); err != nil {
		return nil, err
	}
	k.current.Store(set)
	return set, nil
}

// sign adds a signature of the request path to the reply.
func (k *keyCache) sign(c *gin.Context) {
	set, err := k.get()
	if err != nil {
		c.AbortWithError(http.StatusBadGateway, err)
		return
	}
	mac := hmac.New(sha256.New, []byte(set.Secret))
	mac.Write([]byte(c.Request.URL.Path))
	c.Header("X-Signature", hex.EncodeToString(mac.Sum(nil)))
}

func profile(c *gin.Context) {
	c.JSON(http.StatusOK, gin.H{"id": c.Param("id"), "locale": "en-GB"})
}

func version(c *gin.Context) {
	c.String(http.StatusOK, "1.4.2")
}

func main() {
	flag.Parse()
	keys := &keyCache{client: load.NewClient()}
	keys.issuer = load.Backend("GET /keys", 45*time.Millisecond, `{"secret":"example"}`)
	if _, err := keys.get(); err != nil {
		log.Fatal(err)
	}

	var rec load.Recorder
	gin.SetMode(gin.ReleaseMode)
	r := gin.New()
	r.Use(func(c *gin.Context) {
		defer rec.Observe(c.FullPath(), time.Now())
		c.Next()
	})
	r.GET("/profile/:id", keys.sign, profile)
	r.GET("/version", version)

	base := load.Serve(r)
	load.Run(
		load.Stream{Every: 4 * time.Millisecond, Call: load.Request("GET", base+"/profile/{n}")},
		load.Stream{Every: 20 * time.Millisecond, Call: load.Request("GET", base+"/version")},
	)
	rec.Print()
}
