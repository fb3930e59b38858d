apiVersion: apps/v1
kind: Deployment
metadata:
  name: articles
  labels:
    app.kubernetes.io/component: service
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: articles
  template:
    metadata:
      labels:
        app.kubernetes.io/name: articles
    spec:
      containers:
        - name: plaudit
          args: [serve, articles]
---
apiVersion: v1
kind: Service
metadata:
  name: articles
spec:
  selector:
    app.kubernetes.io/name: articles
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: articles
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: articles
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: articles
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: articles}
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 80}
