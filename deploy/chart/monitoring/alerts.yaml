groups:
  - name: lockstride-relays
    rules:
      - alert: LockstrideTurnsLate
        expr: histogram_quantile(0.99, sum by (instance, le) (rate(lockstride_relay_turn_lateness_seconds_bucket[5m]))) > 0.01
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} seals turns over 10 ms late. Give it more CPU, or fewer rooms."
      - alert: LockstrideNoRelays
        expr: absent(lockstride_relay_draining == 0)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No relay takes new rooms, or Prometheus can read none.
      - alert: LockstrideHandshakesRefused
        expr: rate(lockstride_relay_handshakes_refused_total[5m]) > 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} gets more handshakes than it allows at once."
      - alert: LockstrideManyRefusals
        expr: sum(rate(lockstride_relay_refusals_total[10m])) > 0.05 + 0.2 * sum(rate(lockstride_relay_connections_opened_total[10m]))
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Over a fifth of all connections are refused. The relays' logs say why.
      - alert: LockstrideUdpBlocked
        expr: sum by (instance) (lockstride_relay_carrier_connections{carrier="websocket"}) > 20 and sum by (instance) (lockstride_relay_carrier_connections{carrier="webtransport"}) == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "All players of {{ $labels.instance }} are on TCP. Check that its UDP port is open."
      - alert: LockstrideDesyncs
        expr: sum(increase(lockstride_relay_desyncs_total[30m])) + sum(increase(lockstride_relay_disputes_total[30m])) > 5
        labels:
          severity: warning
        annotations:
          summary: Players' states differ, which is a bug in the game or cheating.
