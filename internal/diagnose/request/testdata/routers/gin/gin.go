// Package gin stands in for the router: like it, it lists its routes and sets no pattern.
package gin

import "net/http"

type Route struct{ Method, Path string }

type Engine struct{ Listed []Route }

func (e *Engine) Routes() []Route { return e.Listed }

func (e *Engine) ServeHTTP(http.ResponseWriter, *http.Request) {}
