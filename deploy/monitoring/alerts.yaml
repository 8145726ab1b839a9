groups:
  - name: firstword
    rules:
      - alert: FirstwordDown
        expr: up{job="firstword"} == 0 or firstword_serving == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is not serving: read its log."

      # A pod that is deleted or never scheduled has no series at all, so the rule above is silent.
      - alert: FirstwordAllGone
        expr: absent(firstword_serving{job="firstword"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No replica is serving: look at the pods' events, and at Prometheus's targets."

      # This time includes waiting for the LLM's first words. A few utterances make no percentile.
      - alert: FirstwordSlowFirstAudio
        expr: |
          histogram_quantile(0.95,
            sum by (job, voice, le) (rate(firstword_time_to_first_audio_seconds_bucket[5m]))
          ) > 0.5
          and sum by (job, voice) (increase(firstword_time_to_first_audio_seconds_count[5m])) >= 20
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "p95 first audio of {{ $labels.voice }} is over 500 ms: see which wait grew in its spans."

      - alert: FirstwordBacklog
        expr: avg_over_time(firstword_queue_depth[2m]) > 8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Streams are queueing for {{ $labels.device }} on {{ $labels.instance }}: add cores or replicas."

      - alert: FirstwordAtCapacity
        expr: |
          sum by (job) (rate(firstword_refusals_total{reason=~"capacity|streams"}[5m]))
            / sum by (job) (rate(firstword_utterances_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Over 1% of utterances are refused for lack of room: add replicas."

      - alert: FirstwordStalling
        expr: |
          sum by (job) (rate(firstword_stalls_total[5m]))
            / sum by (job) (rate(firstword_utterances_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of utterances stall: look for throttled cores, or add replicas."

      - alert: FirstwordEngineErrors
        expr: increase(firstword_errors_total{code="INTERNAL"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "An engine failed on {{ $labels.instance }}: read its log."

      # Three quarters of the manifests' limit. Change the two together.
      - alert: FirstwordMemoryHigh
        expr: firstword_memory_bytes > 0.75 * 2^30
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is near its memory limit: raise it, or lower --cache-mb."
