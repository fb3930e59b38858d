apiVersion: apps/v1
kind: Deployment
metadata:
  name: games
  labels:
    app.kubernetes.io/component: service
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: games
  template:
    metadata:
      labels:
        app.kubernetes.io/name: games
    spec:
      containers:
        - name: plaudit
          args: [serve, games]
---
apiVersion: v1
kind: Service
metadata:
  name: games
spec:
  selector:
    app.kubernetes.io/name: games
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: games
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: games
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: games
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: games}
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 80}
