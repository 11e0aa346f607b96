//go:build e2e

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const shipped = "../../kit/promwatch/"

func TestWithPrometheus(t *testing.T) {
	for _, program := range []string{"prometheus", "promtool"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not installed, so the dashboard and the alert rules are not checked; .ci/checks/prometheus installs it", program)
		}
	}
	promtool(t, "check", "rules", shipped+"alerts.yml")
	promtool(t, "test", "rules", shipped+"testdata/alerts_test.yml")

	service := startService(t, "-leak", "-horizon", "50s")
	api := startPrometheus(t, service)
	// Every panel has data only while the service leaks and is not yet stalled.
	for _, query := range dashboardQueries(t) {
		eventually(t, func() error {
			_, _ = fetch(http.MethodGet, service+"/price", http.StatusOK)
			return hasData(api, query)
		})
	}

	_, err := fetch(http.MethodPost, service+"/reindex?for=3m", http.StatusAccepted)
	must(t, err)
	eventually(t, func() error { return hasData(api, `ALERTS{alertname="SchedscopeRuleFiring",alertstate="firing"}`) })
	eventually(t, func() error {
		return hasData(api, `last_over_time(ALERTS{alertname="SchedscopeLimitApproaching"}[5m])`)
	})

	// An alert on a misspelt metric would pass promtool, and never fire.
	rules, err := os.ReadFile(shipped + "alerts.yml")
	must(t, err)
	for _, metric := range regexp.MustCompile(`schedscope_\w+`).FindAllString(string(rules), -1) {
		must(t, hasData(api, "last_over_time("+metric+"[5m])"))
	}
}

func promtool(t *testing.T, args ...string) {
	t.Helper()
	if output, err := exec.Command("promtool", args...).CombinedOutput(); err != nil {
		t.Fatalf("promtool %v: %v\n%s", args, err, output)
	}
}

// startPrometheus returns the URL of its API.
func startPrometheus(t *testing.T, service string) string {
	dir := t.TempDir()
	rules, err := filepath.Abs(shipped + "alerts.yml")
	must(t, err)
	config := filepath.Join(dir, "prometheus.yml")
	must(t, os.WriteFile(config, fmt.Appendf(nil, `
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [%q]
scrape_configs: [{job_name: shop, static_configs: [{targets: [%q]}]}]
`, rules, strings.TrimPrefix(service, "http://")), 0o600))

	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, free.Close())
	launch(t, exec.CommandContext(t.Context(), "prometheus", "--log.level=warn", "--config.file="+config,
		"--storage.tsdb.path="+filepath.Join(dir, "data"), "--web.listen-address="+free.Addr().String()))
	return "http://" + free.Addr().String() + "/api/v1"
}

// dashboardQueries returns the panels' queries and the variables' selectors, filled in as Grafana would.
func dashboardQueries(t *testing.T) (queries []string) {
	text, err := os.ReadFile(shipped + "dashboard.json")
	must(t, err)
	var dashboard struct {
		Panels     []struct{ Targets []struct{ Expr string } }
		Templating struct {
			List []struct{ Type, Query string }
		}
	}
	filled := strings.NewReplacer("$job", "shop", "$instance", ".+", "$__rate_interval", "1m").Replace(string(text))
	must(t, json.Unmarshal([]byte(filled), &dashboard))
	for _, variable := range dashboard.Templating.List {
		if variable.Type == "query" {
			queries = append(queries, regexp.MustCompile(`\{.*\}`).FindString(variable.Query))
		}
	}
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, target.Expr)
		}
	}
	if len(dashboard.Panels) == 0 || len(queries) < len(dashboard.Panels) {
		t.Fatalf("found only %q", queries)
	}
	t.Logf("%d queries", len(queries))
	return queries
}

func hasData(api, query string) error {
	answer, err := getJSON[struct {
		Data struct{ Result []json.RawMessage }
	}](api + "/query?query=" + url.QueryEscape(query))
	if err == nil && len(answer.Data.Result) == 0 {
		return errors.New("no data for " + query)
	}
	return err
}
