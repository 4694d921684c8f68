# For "promtool test rules".
rule_files:
  - ../../tools/prometheus/alerts.yml
evaluation_interval: 1m

tests:
  - name: no signal fires for its camera alone, and clears
    interval: 1m
    input_series:
      - series: nppstats_event_active{camera="gate", event="no-signal"}
        values: 0 0 1 1 0
      - series: nppstats_event_active{camera="yard", event="no-signal"}
        values: 0x4
    alert_rule_test:
      - {eval_time: 1m, alertname: CameraNoSignal}
      - eval_time: 2m
        alertname: CameraNoSignal
        exp_alerts:
          - exp_labels: {severity: critical, camera: gate, event: no-signal}
            exp_annotations: {summary: Camera gate sends no video}
      - {eval_time: 2m, alertname: CameraPictureFault}
      - {eval_time: 4m, alertname: CameraNoSignal}

  - name: a fault is named, and motion is no fault
    interval: 1m
    input_series:
      - series: nppstats_event_active{camera="gate", event="moved"}
        values: 0 1 0
      - series: nppstats_event_active{camera="yard", event="motion"}
        values: 1 1 1
    alert_rule_test:
      - eval_time: 1m
        alertname: CameraPictureFault
        exp_alerts:
          - exp_labels: {severity: warning, camera: gate, event: moved}
            exp_annotations: {summary: Camera gate is moved}
      - {eval_time: 2m, alertname: CameraPictureFault}

  - name: short drops are instability, and one long outage is not
    interval: 1m
    input_series:
      - series: nppstats_reconnections_total{camera="flapping"}
        values: 0+1x15
      - series: nppstats_event_active{camera="flapping", event="no-signal"}
        values: 0x15
      - series: nppstats_reconnections_total{camera="was down"}
        values: 0+2x10 20x4
      - series: nppstats_event_active{camera="was down", event="no-signal"}
        values: 1x10 0x4
    alert_rule_test:
      - {eval_time: 3m, alertname: CameraUnstable}
      - eval_time: 15m
        alertname: CameraUnstable
        exp_alerts:
          - exp_labels: {severity: warning, camera: flapping}
            exp_annotations: {summary: Camera flapping keeps dropping its connection}

  - name: lasting lag is overload, and a hiccup is not
    interval: 1m
    input_series:
      - series: nppstats_lag_seconds{job="gst-nppstats", instance="busy", camera="gate"}
        values: 2 7 12 2 7 12 2 7 12 2 7
      - series: nppstats_lag_seconds{job="gst-nppstats", instance="calm", camera="yard"}
        values: 0 0 0 0 9 0 0 0 0 0 0
    alert_rule_test:
      - {eval_time: 4m, alertname: WatcherOverloaded}
      - eval_time: 10m
        alertname: WatcherOverloaded
        exp_alerts:
          - exp_labels: {severity: warning, job: gst-nppstats, instance: busy}
            exp_annotations: {summary: Watcher busy cannot keep up with its cameras}

  - name: a watcher that stays down fires, and a restart does not
    interval: 1m
    input_series:
      - series: up{job="gst-nppstats", instance="north"}
        values: 1 0 1 0 0
      - series: up{job="node", instance="north"}
        values: 0x4
    alert_rule_test:
      - {eval_time: 1m, alertname: WatcherDown}
      - eval_time: 4m
        alertname: WatcherDown
        exp_alerts:
          - exp_labels: {severity: critical, job: gst-nppstats, instance: north}
            exp_annotations: {summary: "Watcher north is down, and its cameras are unwatched"}

  - name: events that miss the log fire until the log has been whole for a while
    interval: 1m
    input_series:
      - series: nppstats_unlogged_events_total{job="gst-nppstats", instance="north"}
        values: 0 0 7x20
    alert_rule_test:
      - {eval_time: 1m, alertname: WatcherLogBlocked}
      - eval_time: 3m
        alertname: WatcherLogBlocked
        exp_alerts:
          - exp_labels: {severity: warning, job: gst-nppstats, instance: north}
            exp_annotations: {summary: Watcher north cannot write its events}
      - {eval_time: 20m, alertname: WatcherLogBlocked}
