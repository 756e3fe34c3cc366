{{- $spare := int .Values.autoscaler.spareRooms }}
{{- $least := max $spare (mul .Values.autoscaler.minRelays .Values.relay.rooms) }}
{{- $most := mul .Values.autoscaler.maxRelays .Values.relay.rooms }}
{{- if or (lt $spare 1) (ge $least $most) }}
{{- fail "autoscaler.spareRooms must be 1 or more, and maxRelays must hold more rooms than spareRooms and minRelays do" }}
{{- end }}
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: {{ .Release.Name | quote }}
  labels:
    {{- include "relay.labels" . | nindent 4 }}
spec:
  fleetName: {{ .Release.Name | quote }}
  policy:
    type: Counter
    counter:
      key: rooms
      bufferSize: {{ $spare }}
      minCapacity: {{ $least }}
      maxCapacity: {{ $most }}
  sync:
    type: FixedInterval
    fixedInterval:
      seconds: 10
