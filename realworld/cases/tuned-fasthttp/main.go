// Serves a small page with fasthttp to its own client, with no allocation for a request.
package main

import (
	"bytes"
	"net"

	"github.com/schedscope/schedscope/realworld/load"
	"github.com/valyala/fasthttp"
)

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	load.Must(err)
	page := bytes.Repeat([]byte("<p>hello</p>\n"), 150)
	go func() {
		load.Must(fasthttp.Serve(listener, func(ctx *fasthttp.RequestCtx) { ctx.SetBody(page) }))
	}()

	client := &fasthttp.HostClient{Addr: listener.Addr().String()}
	url := "http://" + client.Addr + "/"
	load.Run(8, func(_, _ int) error {
		request, response := fasthttp.AcquireRequest(), fasthttp.AcquireResponse()
		defer fasthttp.ReleaseRequest(request)
		defer fasthttp.ReleaseResponse(response)
		request.SetRequestURI(url)
		return client.Do(request, response)
	})
}
