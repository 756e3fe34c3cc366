image:
  # Required: where you have pushed the image of deploy/Dockerfile.
  repository: ""
  # The default is the chart's appVersion.
  tag: ""
  pullSecrets: []

# The Secret with relay.keys, from `lockstride keys`, and ticket.pub, from `lockstride ticket keys`.
keysSecret: lockstride-keys
# Admits only the holders of tickets. Without it, whoever finds a relay can open rooms on it.
requireTickets: true

relay:
  # Rooms that the allocator may give one relay, and the connections that they take together.
  rooms: 100
  connections: 1000
  # As many as the cores that it requests. Without a CPU limit, it would take all of the node's.
  threads: 1
  # How long an allocated room is kept free for its first player.
  waitSeconds: 60
  # How long matches may go on once their relay is to stop.
  drainSeconds: 3540
  log: info
  # More flags of `lockstride relay`.
  extraArgs: []

autoscaler:
  # Rooms to keep free in the whole fleet.
  spareRooms: 100
  minRelays: 2
  maxRelays: 20

# Packed fills few nodes, for a cloud. Distributed spreads the relays, for machines that you own.
scheduling: Packed
# Whether Kubernetes may drain a relay to free its node: Always, OnUpgrade or Never.
eviction: OnUpgrade

# There is no CPU limit, as throttling would make turns late.
resources:
  requests:
    cpu: "1"
    memory: 512Mi
  limits:
    memory: 1Gi

nodeSelector: {}
tolerations: []

monitoring:
  # Who may read /metrics, which shares the players' port: loopback, private or anyone.
  metricsFrom: private
  # Adds a PodMonitor and a PrometheusRule. Without it, pods have prometheus.io annotations.
  operator: false
  # The labels by which your Prometheus selects those two.
  labels: {}
  # Adds a ConfigMap for Grafana's dashboard sidecar.
  dashboard: false
