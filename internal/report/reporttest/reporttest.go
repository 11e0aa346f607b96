// Package reporttest builds diagnoses for the tests of renderers.
package reporttest

import "github.com/schedscope/schedscope/internal/report"

// Root is the directory of the programs that the diagnoses are about.
const Root = "/src/shop"

func at(file string, line int, function string) *report.Location {
	return &report.Location{File: Root + "/" + file, Line: line, Function: function}
}

var (
	query   = at("store/db.go", 49, "example.com/shop/store.query")
	handler = at("main.go", 65, "main.order")
)

// Job is a run that spends 95% of its time waiting for a database behind a small pool.
func Job() *report.Diagnosis {
	return &report.Diagnosis{
		Header: report.Header{Schema: report.Schema, Document: report.DiagnosisDocument},
		Target: "./shop", Root: Root, Health: report.HasFindings,
		Totals: report.Totals{Seconds: 2, GOMAXPROCS: 2, Goroutines: 41},
		Time: &report.Time{Seconds: 2, Subject: report.RunSubject, Parts: []report.Part{
			{
				Share: 0.95, State: report.OnNetwork, What: "waiting for the database",
				Location: query, Caller: handler, Via: at("main.go", 80, "main.main"),
			},
			{Share: 0.03, State: report.Running, Location: at("main.go", 12, "main.parse")},
			{Share: 0.015, State: report.OtherState},
			{Share: 0.005, State: report.InGC},
		}},
		Cores: &report.Cores{Count: 2, Used: 0.1, Parts: []report.CPUClass{
			{Name: "idle", Share: 0.95}, {Name: "your code", Share: 0.046}, {Name: "GC", Share: 0.004},
		}},
		CPU: &report.CPU{Samples: 100, Packages: []report.CPUPackage{{Path: "encoding/json", Share: 0.6}}},
		Findings: []report.Finding{{
			ID: "pool-limit:main.main", Kind: "pool-limit", Severity: report.High,
			Cost:     report.Cost{Metric: report.WallShare, Value: 0.95},
			Gain:     &report.Gain{Of: report.OfWall, Low: new(0.8), High: 0.9},
			Summary:  "The pool has 5 connections and 40 goroutines want one.",
			Location: report.Location{File: Root + "/main.go", Line: 59, Source: "db.SetMaxOpenConns(5)"},
			Fix:      "Raise SetMaxOpenConns.", Evidence: []string{"35 wait at a time."},
		}},
		Fine: []string{"spin"},
	}
}

// Server has an endpoint whose slow requests wait for a connection that another endpoint holds.
func Server() *report.Diagnosis {
	running := report.Part{Share: 0.1, State: report.Running, Location: handler}
	own := report.Part{Share: 0.9, State: report.OnNetwork, What: "waiting for the database", Location: query}
	behind := own
	behind.HeldBy, behind.Via = "GET /report", handler
	typical := report.Request{StartSeconds: 0.5, Seconds: 0.02, Goroutine: 7, Steps: []report.Step{
		{Part: running, Seconds: 0.002, Goroutine: 7},
		{Part: own, OffsetSeconds: 0.002, Seconds: 0.018, Goroutine: 7},
	}}
	slow := report.Request{
		StartSeconds: 1.2, Seconds: 0.2, Goroutine: 8,
		Steps: []report.Step{
			{Part: report.Part{Share: 0.1, State: report.Runnable}, Seconds: 0.02, Goroutine: 8},
			{Part: behind, OffsetSeconds: 0.02, Seconds: 0.16, Goroutine: 31, Woke: 8},
			{Part: own, OffsetSeconds: 0.18, Seconds: 0.02, Goroutine: 8},
		},
		Spans: []report.Span{
			{Name: "load order", OffsetSeconds: 0.02, Seconds: 0.18},
			{Name: "SELECT", Depth: 1, OffsetSeconds: 0.18, Seconds: 0.02},
		},
	}
	d := Job()
	d.Time.Subject = report.RequestsSubject
	d.Findings[0].Endpoints = []string{"GET /orders/{id}"}
	d.Findings[0].Gain = &report.Gain{Of: report.OfP99, High: 0.85}
	d.SetApart = report.SetApart{Cut: 3}
	d.Requests = []report.Endpoint{{
		Name: "GET /orders/{id}", Count: 346, P50Seconds: 0.019, P99Seconds: 0.177, MaxSeconds: 0.2,
		Typical: []report.Part{own, running}, Slow: []report.Part{behind, running}, Excess: []report.Part{behind, running},
		Distribution: []report.LatencyBucket{
			{UpToSeconds: 0.016, Count: 90}, {UpToSeconds: 0.032, Count: 240}, {UpToSeconds: 0.064, Count: 0},
			{UpToSeconds: 0.128, Count: 12}, {UpToSeconds: 0.256, Count: 4},
		},
		Slowest: []report.Request{slow}, Median: &typical,
		Spans: []report.SpanSummary{
			{Name: "load order", Count: 346, MeanSeconds: 0.025, Parts: []report.Part{own, running}},
			{Name: "SELECT", Depth: 1, Count: 346, MeanSeconds: 0.018, Parts: []report.Part{own, running}},
		},
	}, {
		Name: "GET /report", Count: 12, P50Seconds: 0.16, MaxSeconds: 0.17, Partial: true,
		Typical: []report.Part{own, running}, Slow: []report.Part{own, running},
	}}
	return d
}

// Snapshot is a Server's diagnosis from a snapshot that its slowest request set off.
func Snapshot() *report.Diagnosis {
	d := Server()
	orders := d.Requests[0]
	d.Flagged = &report.FlaggedRequest{Name: orders.Name, Request: orders.Slowest[0], Parts: orders.Slow}
	return d
}
