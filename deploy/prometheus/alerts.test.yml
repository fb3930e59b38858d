# Each alert is quiet after 14 minutes, and fires after 29. Run with `promtool test rules`.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'plaudit_last_flush_age_seconds{partition="articles"}', values: 1500+60x30}
      - {series: 'plaudit_flush_interval_seconds', values: 1800x30}
    alert_rule_test:
      - {alertname: PlauditFlushOverdue, eval_time: 14m}
      - alertname: PlauditFlushOverdue
        eval_time: 29m
        exp_alerts:
          - exp_labels: {severity: critical, partition: articles}
            exp_annotations:
              summary: Partition articles is over ten minutes late with its flush.
  - interval: 1m
    input_series:
      - {series: 'plaudit_flush_failing{partition="articles"}', values: 0 1 1 0x10 1x16}
    alert_rule_test:
      - {alertname: PlauditFlushFailing, eval_time: 14m}
      - alertname: PlauditFlushFailing
        eval_time: 29m
        exp_alerts:
          - exp_labels: {severity: critical, partition: articles}
            exp_annotations:
              summary: Partition articles can't be flushed. `plaudit status` tells why.
  - interval: 1m
    input_series:
      - {series: 'plaudit_backlog_writes{partition="articles"}', values: 7x14 stale}
    alert_rule_test:
      - {alertname: PlauditNoWorker, eval_time: 14m}
      - alertname: PlauditNoWorker
        eval_time: 29m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No worker reports, so perhaps nothing is being flushed.
  - interval: 1m
    input_series:
      - {series: 'plaudit_backlog_writes{partition="articles", instance="a"}', values: 600000x14 1100000x15}
      - {series: 'plaudit_backlog_writes{partition="articles", instance="b"}', values: 600000x14 1100000x15}
    alert_rule_test:
      - {alertname: PlauditBacklogHigh, eval_time: 14m}
      - alertname: PlauditBacklogHigh
        eval_time: 29m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Writes come faster than Postgres takes them.
  - interval: 1m
    input_series:
      - {series: 'plaudit_set_aside_rows{partition="articles"}', values: 0x14 1x15}
    alert_rule_test:
      - {alertname: PlauditRowsSetAside, eval_time: 14m}
      - alertname: PlauditRowsSetAside
        eval_time: 29m
        exp_alerts:
          - exp_labels: {severity: critical, partition: articles}
            exp_annotations:
              summary: Postgres refuses rows of partition articles, which only Redis serves.
  - interval: 1m
    input_series:
      - {series: 'plaudit_redis_memory_percent{partition="articles"}', values: 75x14 90x15}
    alert_rule_test:
      - {alertname: PlauditRedisNearlyFull, eval_time: 14m}
      - alertname: PlauditRedisNearlyFull
        eval_time: 29m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Redis is near maxmemory, where it refuses writes.
  - interval: 1m
    input_series:
      - {series: 'plaudit_calls_total{code="OK"}', values: 0+1000x30}
      - {series: 'plaudit_calls_total{code="NOT_FOUND"}', values: 0+500x30}
      - {series: 'plaudit_calls_total{code="UNAVAILABLE"}', values: 0+1x14 100+100x15}
    alert_rule_test:
      - {alertname: PlauditCallsFailing, eval_time: 14m}
      - alertname: PlauditCallsFailing
        eval_time: 29m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Over 1% of calls fail through no fault of their own.
