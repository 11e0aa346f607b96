package drive

import (
	"net/http"
	"net/http/httptest"
)

// Saturate has some clients for each path, each with a connection of its own and one request after another.
func Saturate(handler http.Handler, clients int, paths ...string) {
	server := httptest.NewServer(handler)
	http.DefaultTransport.(*http.Transport).MaxIdleConnsPerHost = clients * len(paths)
	for i := range clients * len(paths) {
		go func() {
			for {
				get(server.URL + paths[i%len(paths)])
			}
		}()
	}
	select {}
}
