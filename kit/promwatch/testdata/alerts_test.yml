# For promtool test rules.
rule_files:
  - ../alerts.yml
tests:
  - interval: 1m
    input_series:
      - {series: 'schedscope_watch_rule_firing{instance="brief", rule="cpu"}', values: 0x30}
      - {series: 'schedscope_watch_rule_fired_total{instance="brief", rule="cpu"}', values: 0x9 1x20}
      - {series: 'schedscope_watch_rule_firing{instance="long", rule="cpu"}', values: 0x19 1x10}
      - {series: 'schedscope_watch_forecast_seconds{instance="a", signal="goroutines", estimate="likely"}', values: 3600-60x30}
      - {series: 'schedscope_watch_forecast_seconds{instance="a", signal="goroutines", estimate="earliest"}', values: 2000-60x30}
      - {series: 'schedscope_watch_events_total{instance="a", kind="problem"}', values: 1x24 2x5}
      - {series: 'schedscope_watch_events_total{instance="b", kind="problem"}', values: 0x30}
      - {series: 'schedscope_breaker_rejected_calls_total{instance="a", breaker="once"}', values: 0x9 500x20}
      - {series: 'schedscope_breaker_rejected_calls_total{instance="a", breaker="stock"}', values: 0x9 500+500x20}
    alert_rule_test:
      - {alertname: SchedscopeRuleFiring, eval_time: 9m}
      - alertname: SchedscopeRuleFiring
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, instance: brief, rule: cpu}
            exp_annotations: {summary: "Rule cpu fired on brief. If it saved a snapshot, run schedscope diagnose on that."}
      - alertname: SchedscopeRuleFiring
        eval_time: 29m
        exp_alerts:
          - exp_labels: {severity: warning, instance: long, rule: cpu}
            exp_annotations: {summary: "Rule cpu fired on long. If it saved a snapshot, run schedscope diagnose on that."}

      - {alertname: SchedscopeLimitApproaching, eval_time: 15m}
      - alertname: SchedscopeLimitApproaching
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, signal: goroutines, estimate: likely}
            exp_annotations: {summary: "goroutines on a will reach its limit in about 40m 0s."}

      - alertname: SchedscopeWatcherProblem
        eval_time: 1m
        exp_alerts: &problem
          - exp_labels: {severity: info, instance: a, kind: problem}
            exp_annotations: {summary: "The watcher on a could not save evidence or read a gauge. The service's log says why."}
      - {alertname: SchedscopeWatcherProblem, eval_time: 20m}
      - {alertname: SchedscopeWatcherProblem, eval_time: 26m, exp_alerts: *problem}

      - {alertname: SchedscopeBreakerRejecting, eval_time: 11m}
      - alertname: SchedscopeBreakerRejecting
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, breaker: stock}
            exp_annotations: {summary: "Breaker stock on a keeps rejecting calls."}
