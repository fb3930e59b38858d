# What the Deployments of all five targets share.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels:
        app.kubernetes.io/component: service
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The drain delay, 10 s for the calls in progress, and a worker's last flush.
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/component: service
          matchLabelKeys: [app.kubernetes.io/name]
      containers:
        - name: plaudit
          image: plaudit
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: metrics, containerPort: 9464}
          envFrom:
            - configMapRef: {name: plaudit}
          env:
            - name: PLAUDIT_REDIS_URL
              valueFrom:
                secretKeyRef: {name: plaudit, key: PLAUDIT_REDIS_URL}
            - name: PLAUDIT_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: plaudit, key: PLAUDIT_DATABASE_URL}
            - name: PLAUDIT_JWT_SECRET
              valueFrom:
                secretKeyRef: {name: plaudit, key: PLAUDIT_JWT_SECRET, optional: true}
          # The kubelet can't speak TLS to gRPC, so probes go to the port that never has it. That
          # opens once migrations are done.
          startupProbe:
            grpc: {port: 9464, service: liveness}
            periodSeconds: 2
            failureThreshold: 300
          readinessProbe:
            grpc: {port: 9464}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            grpc: {port: 9464, service: liveness}
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
