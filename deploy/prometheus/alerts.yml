groups:
  - name: plaudit
    rules:
      - alert: PlauditFlushOverdue
        expr: max by (partition) (plaudit_last_flush_age_seconds) > scalar(max(plaudit_flush_interval_seconds)) + 600
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Partition {{ $labels.partition }} is over ten minutes late with its flush.
      - alert: PlauditFlushFailing
        expr: max by (partition) (plaudit_flush_failing) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Partition {{ $labels.partition }} can't be flushed. `plaudit status` tells why.
      - alert: PlauditNoWorker
        expr: absent(plaudit_backlog_writes)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No worker reports, so perhaps nothing is being flushed.
      - alert: PlauditBacklogHigh
        expr: sum(max by (partition) (plaudit_backlog_writes)) > 1000000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Writes come faster than Postgres takes them.
      - alert: PlauditRowsSetAside
        expr: max by (partition) (plaudit_set_aside_rows) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Postgres refuses rows of partition {{ $labels.partition }}, which only Redis serves.
      - alert: PlauditRedisNearlyFull
        expr: max(plaudit_redis_memory_percent) > 85
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Redis is near maxmemory, where it refuses writes.
      - alert: PlauditCallsFailing
        expr: sum(rate(plaudit_calls_total{code=~"UNAVAILABLE|INTERNAL"}[5m])) / sum(rate(plaudit_calls_total[5m])) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of calls fail through no fault of their own.
