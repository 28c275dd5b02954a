# For `promtool test rules`: a well node raises nothing, and an ailing one raises everything.
rule_files: [../deploy/alerts.yaml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="tidings"}', values: 1+0x400 }
      - { series: 'tidings_log_lag_seconds', values: 0+0x400 }
      - { series: 'tidings_operations_total{outcome="ok"}', values: 0+1000x400 }
      - { series: 'tidings_operations_total{outcome="failed"}', values: 0+1x400 }
      - { series: 'tidings_request_duration_seconds_bucket{le="1"}', values: 0+999x400 }
      - { series: 'tidings_request_duration_seconds_bucket{le="10"}', values: 0+1000x400 }
      - { series: 'tidings_request_duration_seconds_bucket{le="+Inf"}', values: 0+1000x400 }
      - { series: 'tidings_connections_refused_total', values: 3+0x400 }
      - { series: 'tidings_slow_reads_refused_total', values: 0+1x400 }
      - { series: 'tidings_cache_hits_total', values: 0+90000x400 }
      - { series: 'tidings_cache_misses_total', values: 0+10000x400 }
      - { series: 'tidings_index_waits_total', values: 3+0x400 }
      - { series: 'tidings_erasing', values: 0+0x300 1+0x99 }
      - { series: 'tidings_clock_ahead_seconds', values: 0+0x400 }
      - { series: 'tidings_failovers_total', values: 1+0x400 }
      - { series: 'tidings_replica_in_use', values: 1+0x400 }
      - { series: 'tidings_webhook_lag_seconds', values: 2+0x400 }
      - { series: 'tidings_webhook_paused', values: 0+0x400 }
      - { series: 'tidings_webhook_set_aside', values: 0+0x400 }
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing"}) or vector(0)
        eval_time: 390m
        exp_samples: [{ labels: "{}", value: 0 }]
  - interval: 1m
    input_series:
      - { series: 'up{job="tidings"}', values: 0+0x400 }
      - { series: 'tidings_log_lag_seconds', values: 0+60x400 }
      - { series: 'tidings_operations_total{outcome="ok"}', values: 0+1000x400 }
      - { series: 'tidings_operations_total{outcome="failed"}', values: 0+50x400 }
      - { series: 'tidings_request_duration_seconds_bucket{le="1"}', values: 0+900x400 }
      - { series: 'tidings_request_duration_seconds_bucket{le="10"}', values: 0+1000x400 }
      - { series: 'tidings_request_duration_seconds_bucket{le="+Inf"}', values: 0+1000x400 }
      - { series: 'tidings_connections_refused_total', values: 0+1x400 }
      - { series: 'tidings_slow_reads_refused_total', values: 0+100x400 }
      - { series: 'tidings_cache_hits_total', values: 0+10000x400 }
      - { series: 'tidings_cache_misses_total', values: 0+90000x400 }
      - { series: 'tidings_index_waits_total', values: 0+1x400 }
      - { series: 'tidings_erasing', values: 1+0x400 }
      - { series: 'tidings_clock_ahead_seconds', values: 3600+0x400 }
      - { series: 'tidings_failovers_total', values: 0+1x400 }
      - { series: 'tidings_replica_in_use', values: 0+0x400 }
      - { series: 'tidings_webhook_lag_seconds', values: 0+60x400 }
      - { series: 'tidings_webhook_paused', values: 1+0x400 }
      - { series: 'tidings_webhook_set_aside', values: 1+0x400 }
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing"}) or vector(0)
        eval_time: 390m
        exp_samples: [{ labels: "{}", value: 15 }]
