{{- $name := include "kafka-headroom.name" . -}}
{{- $cluster := include "kafka-headroom.clusterName" . -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "kafka-headroom.metadata" . | nindent 2 }}
spec:
  serviceName: {{ $name }}
  replicas: {{ .Values.replicas }}
  # In order, a pod that a bad setting keeps from starting would block the upgrade that mends it.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "kafka-headroom.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "kafka-headroom.labels" . | nindent 8 }}
        {{- if regexMatch "^[A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?$" $cluster }}
        kafka_cluster: {{ $cluster | quote }}
        {{- end }}
        {{- with .Values.podLabels }}{{ include "kafka-headroom.strings" . | trim | nindent 8 }}{{ end }}
      annotations:
        checksum/settings: {{ print (include "kafka-headroom.settings" .) (.Values.kafka.krb5Conf | default "") | sha256sum | quote }}
        {{- with .Values.podAnnotations }}{{ include "kafka-headroom.strings" . | trim | nindent 8 }}{{ end }}
    spec:
      serviceAccountName: {{ $name }}
      automountServiceAccountToken: false
      # A Service named kafka-headroom would otherwise set variables that start with KAFKA_HEADROOM_.
      enableServiceLinks: false
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: kafka-headroom
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [kafka-headroom]
          args:
            - serve
            - --listen=:9797
            - --state-dir=/var/lib/kafka-headroom
          # In the environment, so that `kubectl exec` can run doctor, status and audit with the same settings.
          env:
            - name: KAFKA_HEADROOM_CONFIG
              value: /etc/kafka-headroom/settings/settings.yaml
            {{- if and .Values.kafka.existingSecret .Values.kafka.existingSecretKey }}
            - name: KAFKA_HEADROOM_CLIENT_CONFIG
              value: /etc/kafka-headroom/kafka/{{ .Values.kafka.existingSecretKey }}
            {{- end }}
            {{- if .Values.kafka.krb5Conf }}
            - name: KRB5_CONFIG
              value: /etc/kafka-headroom/settings/krb5.conf
            {{- end }}
            {{- if .Values.web.existingSecret }}
            - name: KAFKA_HEADROOM_WEB_CONFIG
              value: /etc/kafka-headroom/web/web-config.yml
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: http
              containerPort: 9797
          startupProbe:
            {{- include "kafka-headroom.probe" (dict "path" "/healthz" "https" .Values.web.https) | nindent 12 }}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            {{- include "kafka-headroom.probe" (dict "path" "/healthz" "https" .Values.web.https) | nindent 12 }}
            failureThreshold: 6
          readinessProbe:
            {{- include "kafka-headroom.probe" (dict "path" "/readyz" "https" .Values.web.https) | nindent 12 }}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: settings
              mountPath: /etc/kafka-headroom/settings
              readOnly: true
            - name: state
              mountPath: /var/lib/kafka-headroom
            {{- range $section := list "kafka" "web" }}
            {{- if (get $.Values $section).existingSecret }}
            - name: {{ $section }}
              mountPath: /etc/kafka-headroom/{{ $section }}
              readOnly: true
            {{- end }}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: settings
          configMap:
            name: {{ $name }}
        {{- if not .Values.persistence.enabled }}
        - name: state
          emptyDir: {}
        {{- end }}
        {{- range $section := list "kafka" "web" }}
        {{- with (get $.Values $section).existingSecret }}
        - name: {{ $section }}
          secret:
            secretName: {{ . | quote }}
        {{- end }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      affinity:
        {{- if .Values.affinity }}
        {{- toYaml .Values.affinity | nindent 8 }}
        {{- else }}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    {{- include "kafka-headroom.selector" . | nindent 20 }}
        {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector:
        {{- include "kafka-headroom.strings" . | trim | nindent 8 }}
      {{- end }}
      {{- range $key := list "imagePullSecrets" "tolerations" "priorityClassName" }}
      {{- with get $.Values $key }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
  {{- if .Values.persistence.enabled }}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.persistence.storageClass }}
        storageClassName: {{ . | quote }}
        {{- end }}
        resources:
          requests:
            storage: {{ .Values.persistence.size | quote }}
  {{- end }}
