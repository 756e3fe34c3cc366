apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: {{ .Release.Name | quote }}
  labels:
    {{- include "relay.labels" . | nindent 4 }}
spec:
  # The autoscaler sets the replicas, so that an upgrade doesn't.
  scheduling: {{ .Values.scheduling }}
  strategy:
    type: RollingUpdate
  # After an upgrade, the old relays that still have matches get no new ones, and so run empty.
  allocationOverflow:
    labels:
      lockstride/current: "false"
  template:
    metadata:
      labels:
        lockstride/current: "true"
    spec:
      ports:
        - name: relay
          portPolicy: Dynamic
          containerPort: 7450
          protocol: TCPUDP
      # Agones makes the liveness probe of this.
      health:
        initialDelaySeconds: 10
        periodSeconds: 5
        failureThreshold: 3
      eviction:
        safe: {{ .Values.eviction }}
      counters:
        rooms:
          count: 0
          capacity: {{ int .Values.relay.rooms }}
      template:
        metadata:
          labels:
            {{- include "relay.labels" . | nindent 12 }}
          {{- if not .Values.monitoring.operator }}
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "7450"
            prometheus.io/path: /metrics
          {{- end }}
        spec:
          terminationGracePeriodSeconds: {{ add .Values.relay.drainSeconds 30 }}
          securityContext:
            runAsNonRoot: true
            fsGroup: 65532
            seccompProfile:
              type: RuntimeDefault
          {{- with .Values.image.pullSecrets }}
          imagePullSecrets:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- with .Values.nodeSelector }}
          nodeSelector:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- with .Values.tolerations }}
          tolerations:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          # A Service named lockstride would otherwise set variables that start as the flags' do.
          enableServiceLinks: false
          containers:
            - name: relay
              image: "{{ required "set image.repository to where you have pushed the relay's image" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
              args:
                - relay
                - --agones
                - --agones-wait={{ int .Values.relay.waitSeconds }}s
                - --listen=0.0.0.0:7450
                - --state=/etc/lockstride
                # A room outlasts its booking when its players come late, so leave some slack.
                - --rooms={{ mul .Values.relay.rooms 2 }}
                - --connections={{ int .Values.relay.connections }}
                {{- if .Values.requireTickets }}
                - --ticket-key=/etc/lockstride/ticket.pub
                # One machine's referees may open, and sit in, every room.
                - --rooms-per-address={{ mul .Values.relay.rooms 2 }}
                - --connections-per-address={{ max 128 (mul .Values.relay.rooms 2) }}
                {{- end }}
                - --threads={{ int .Values.relay.threads }}
                - --drain-time={{ int .Values.relay.drainSeconds }}s
                - --metrics-from={{ .Values.monitoring.metricsFrom }}
                - --log={{ .Values.relay.log }}
                {{- range .Values.relay.extraArgs }}
                - {{ quote . }}
                {{- end }}
              readinessProbe:
                httpGet:
                  path: /healthz
                  port: 7450
                periodSeconds: 5
              resources:
                {{- toYaml .Values.resources | nindent 16 }}
              securityContext:
                runAsUser: 65532
                runAsGroup: 65532
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - name: keys
                  mountPath: /etc/lockstride
                  readOnly: true
          volumes:
            - name: keys
              secret:
                secretName: {{ .Values.keysSecret | quote }}
                defaultMode: 288 # 0440
