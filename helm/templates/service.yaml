apiVersion: v1
kind: Service
metadata:
  {{- include "kafka-headroom.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "kafka-headroom.selector" . | nindent 4 }}
  ports:
    - name: http
      port: 9797
      targetPort: http
