apiVersion: apps/v1
kind: Deployment
metadata:
  name: groups
  labels:
    app.kubernetes.io/component: service
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: groups
  template:
    metadata:
      labels:
        app.kubernetes.io/name: groups
    spec:
      containers:
        - name: plaudit
          args: [serve, groups]
---
apiVersion: v1
kind: Service
metadata:
  name: groups
spec:
  selector:
    app.kubernetes.io/name: groups
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: groups
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: groups
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: groups
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: groups}
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 80}
