# Alerts for "gst-nppstats watch --metrics". The scrape job must be named gst-nppstats.
groups:
  - name: gst-nppstats
    rules:
      # The watcher has already waited out its timeout or min-duration, so these two fire at once.
      - alert: CameraNoSignal
        expr: nppstats_event_active{event="no-signal"} == 1
        labels:
          severity: critical
        annotations:
          summary: "Camera {{ $labels.camera }} sends no video"

      - alert: CameraPictureFault
        expr: nppstats_event_active{event=~"black|bright|covered|moved|blurred|frozen"} == 1
        labels:
          severity: warning
        annotations:
          summary: "Camera {{ $labels.camera }} is {{ $labels.event }}"

      # Drops that are each too short for no-signal. An outage's own retries do not count.
      - alert: CameraUnstable
        expr: |
          increase(nppstats_reconnections_total[15m]) > 5
          unless ignoring (event)
          avg_over_time(nppstats_event_active{event="no-signal"}[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "Camera {{ $labels.camera }} keeps dropping its connection"

      # Averaged, because reconnecting clears a camera's lag for a while.
      - alert: WatcherOverloaded
        expr: avg by (job, instance) (avg_over_time(nppstats_lag_seconds[5m])) > 3
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Watcher {{ $labels.instance }} cannot keep up with its cameras"

      - alert: WatcherLogBlocked
        expr: increase(nppstats_unlogged_events_total[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "Watcher {{ $labels.instance }} cannot write its events"

      - alert: WatcherReceiverDown
        expr: nppstats_receiver_up == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Watcher {{ $labels.instance }} cannot deliver its events by {{ $labels.receiver }}"

      - alert: WatcherDown
        expr: up{job="gst-nppstats"} == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "Watcher {{ $labels.instance }} is down, and its cameras are unwatched"
