# Prometheus alert rules, for a scrape job named tidings. docs/monitoring.md has that job.
groups:
  - name: tidings
    rules:
      - alert: TidingsDown
        expr: up{job="tidings"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "Prometheus cannot scrape {{ $labels.instance }}. Is it running, and is the metrics token right?"
      - alert: TidingsCannotReadItsDatabase
        expr: tidings_log_lag_seconds > 5
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} refuses requests. Its /readyz says why."
      - alert: TidingsOperationsFail
        expr: >-
          sum by (job, instance) (rate(tidings_operations_total{outcome="failed"}[5m]))
          / sum by (job, instance) (rate(tidings_operations_total[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Over 1% of operations fail on {{ $labels.instance }}. Its log has the causes."
      - alert: TidingsIsSlow
        expr: histogram_quantile(0.99, sum by (job, le) (rate(tidings_request_duration_seconds_bucket[5m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "One request in a hundred takes over a second. The dashboard shows which operations."
      - alert: TidingsRefusesConnections
        expr: increase(tidings_connections_refused_total[5m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has met --max-connections."
      - alert: TidingsRefusesSlowReads
        expr: rate(tidings_slow_reads_refused_total[5m]) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Searches are turned away on {{ $labels.instance }}. Raise --database-connections, or add a replica."
      - alert: TidingsCacheIsTooSmall
        expr: >-
          sum by (job, instance) (rate(tidings_cache_misses_total[15m]))
          > sum by (job, instance) (rate(tidings_cache_hits_total[15m])) + 100
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "Most look-ups miss on {{ $labels.instance }}. Raise --cache-memory."
      - alert: TidingsSearchIndexIsBehind
        expr: rate(tidings_index_waits_total[5m]) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Writes on {{ $labels.instance }} wait for the search index."
      - alert: TidingsErasureIsStuck
        expr: tidings_erasing == 1
        for: 6h
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has been erasing for six hours. Look in its log for an interrupted deletion."
      - alert: TidingsClockIsAhead
        expr: tidings_clock_ahead_seconds > 60
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "New posts are dated in the future. Set the clock right, and run tidings clock reset."
      - alert: TidingsFailedOver
        expr: increase(tidings_failovers_total[10m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has moved to a new primary. Give that one a standby."
      - alert: TidingsReplicaIsSetAside
        expr: tidings_replica_in_use == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} reads nothing from {{ $labels.replica }}."
      - alert: TidingsWebhookIsBehind
        expr: max by (job, webhook) (tidings_webhook_lag_seconds) > 300
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Events for webhook {{ $labels.webhook }} have waited for over five minutes. See tidings webhook list."
      - alert: TidingsWebhookIsPaused
        expr: max by (job, webhook) (tidings_webhook_paused) == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Webhook {{ $labels.webhook }} is paused. Run tidings webhook resume, or remove it."
      - alert: TidingsWebhookRefusedEvents
        expr: max by (job, webhook) (tidings_webhook_set_aside) > 0
        labels: { severity: warning }
        annotations:
          summary: "Webhook {{ $labels.webhook }} has refused some events. See tidings webhook failures."
