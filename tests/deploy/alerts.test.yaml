# For `promtool test rules`. In each case the job or instance `bad` must fire, and no other.
rule_files: [../../deploy/monitoring/alerts.yaml]
tests:
  - name: down, but not while restarting
    interval: 1m
    input_series:
      - {series: 'up{job="firstword",instance="bad"}', values: 0x20}
      - {series: 'up{job="other",instance="other"}', values: 0x20}
      - {series: 'firstword_serving{job="hung",instance="bad"}', values: 0x20}
      - {series: 'firstword_serving{job="firstword",instance="restarting"}', values: 1x17 0 0 0}
    promql_expr_test:
      - expr: &firing count by (alertname, job, instance) (ALERTS{alertstate="firing",alertname!="FirstwordAllGone"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="FirstwordDown",job="firstword",instance="bad"}', value: 1}
          - {labels: '{alertname="FirstwordDown",job="hung",instance="bad"}', value: 1}

  - name: every pod gone, but not while one is left or another comes soon
    interval: 1m
    input_series:
      - {series: 'firstword_serving{job="firstword",instance="first"}', values: 1x3 stale}
      - {series: 'firstword_serving{job="firstword",instance="second"}', values: 1x9 stale}
      - {series: 'firstword_serving{job="firstword",instance="third"}', values: _x11 1x4 stale}
    promql_expr_test:
      - {expr: &gone 'count(ALERTS{alertstate="firing",alertname="FirstwordAllGone"})', eval_time: 8m}
      - {expr: *gone, eval_time: 10m}
      - {expr: *gone, eval_time: 20m, exp_samples: [{labels: '{}', value: 1}]}

  - name: slow first audio, but not from a few utterances
    interval: 1m
    input_series:
      - {series: 'firstword_time_to_first_audio_seconds_bucket{job="bad",le="0.5"}', values: 0+90x20}
      - {series: 'firstword_time_to_first_audio_seconds_bucket{job="bad",le="1"}', values: 0+100x20}
      - {series: 'firstword_time_to_first_audio_seconds_bucket{job="bad",le="+Inf"}', values: 0+100x20}
      - {series: 'firstword_time_to_first_audio_seconds_count{job="bad"}', values: 0+100x20}
      - {series: 'firstword_time_to_first_audio_seconds_bucket{job="good",le="0.5"}', values: 0+97x20}
      - {series: 'firstword_time_to_first_audio_seconds_bucket{job="good",le="1"}', values: 0+100x20}
      - {series: 'firstword_time_to_first_audio_seconds_bucket{job="good",le="+Inf"}', values: 0+100x20}
      - {series: 'firstword_time_to_first_audio_seconds_count{job="good"}', values: 0+100x20}
      - {series: 'firstword_time_to_first_audio_seconds_bucket{job="quiet",le="0.5"}', values: 0x20}
      - {series: 'firstword_time_to_first_audio_seconds_bucket{job="quiet",le="1"}', values: 0+1x20}
      - {series: 'firstword_time_to_first_audio_seconds_bucket{job="quiet",le="+Inf"}', values: 0+1x20}
      - {series: 'firstword_time_to_first_audio_seconds_count{job="quiet"}', values: 0+1x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="FirstwordSlowFirstAudio",job="bad"}', value: 1}

  - name: a backlog and high memory, but not bursts
    interval: 1m
    input_series:
      - {series: 'firstword_queue_depth{instance="bad"}', values: 12x20}
      - {series: 'firstword_queue_depth{instance="burst"}', values: 2x18 60 2}
      - {series: 'firstword_memory_bytes{instance="bad"}', values: 900000000x20}
      - {series: 'firstword_memory_bytes{instance="reloading"}', values: 300000000x18 900000000x1}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="FirstwordBacklog",instance="bad"}', value: 1}
          - {labels: '{alertname="FirstwordMemoryHigh",instance="bad"}', value: 1}

  - name: the server's faults, but not its clients' or an idle one's
    interval: 1m
    input_series:
      - {series: 'firstword_utterances_total{job="bad"}', values: 0+100x20}
      - {series: 'firstword_refusals_total{job="bad",reason="capacity"}', values: 0+2x20}
      - {series: 'firstword_stalls_total{job="bad"}', values: 0+6x20}
      - {series: 'firstword_errors_total{job="bad",code="INTERNAL"}', values: 0x17 1 1 1}
      - {series: 'firstword_utterances_total{job="good"}', values: 0+100x20}
      - {series: 'firstword_refusals_total{job="good",reason="unauthenticated"}', values: 0+50x20}
      - {series: 'firstword_stalls_total{job="good"}', values: 0+1x20}
      - {series: 'firstword_errors_total{job="good",code="INVALID_ARGUMENT"}', values: 0+9x20}
      - {series: 'firstword_utterances_total{job="idle"}', values: 0x20}
      - {series: 'firstword_refusals_total{job="idle",reason="capacity"}', values: 0x20}
      - {series: 'firstword_stalls_total{job="idle"}', values: 0x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="FirstwordAtCapacity",job="bad"}', value: 1}
          - {labels: '{alertname="FirstwordStalling",job="bad"}', value: 1}
          - {labels: '{alertname="FirstwordEngineErrors",job="bad"}', value: 1}
