# It has no rights in Kubernetes. It is here to carry a cloud identity, as for MSK.
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "kafka-headroom.metadata" . | nindent 2 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations:
    {{- include "kafka-headroom.strings" . | trim | nindent 4 }}
  {{- end }}
automountServiceAccountToken: false
