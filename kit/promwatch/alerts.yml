# Prometheus alert rules for promwatch. Add this file to rule_files.
# The thresholds are the service's own, so they are not repeated here.
groups:
  - name: schedscope
    rules:
      - alert: SchedscopeRuleFiring
        # The counter catches a stall that starts and ends between two scrapes.
        expr: schedscope_watch_rule_firing == 1 or increase(schedscope_watch_rule_fired_total[5m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "Rule {{ $labels.rule }} fired on {{ $labels.instance }}. If it saved a snapshot, run schedscope diagnose on that."

      - alert: SchedscopeLimitApproaching
        expr: schedscope_watch_forecast_seconds{estimate="likely"} < 45 * 60
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.signal }} on {{ $labels.instance }} will reach its limit in about {{ $value | humanizeDuration }}."

      - alert: SchedscopeWatcherProblem
        # A problem at start-up is counted before the first scrape, so it never shows as an increase.
        expr: |
          increase(schedscope_watch_events_total{kind="problem"}[15m]) > 0
          or (schedscope_watch_events_total{kind="problem"} > 0 unless schedscope_watch_events_total{kind="problem"} offset 15m)
        labels:
          severity: info
        annotations:
          summary: "The watcher on {{ $labels.instance }} could not save evidence or read a gauge. The service's log says why."

      - alert: SchedscopeBreakerRejecting
        # An open breaker that nobody calls stays open, and harms nobody.
        expr: rate(schedscope_breaker_rejected_calls_total[2m]) > 0
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: "Breaker {{ $labels.breaker }} on {{ $labels.instance }} keeps rejecting calls."
