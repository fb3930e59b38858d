apiVersion: apps/v1
kind: Deployment
metadata:
  name: comments
  labels:
    app.kubernetes.io/component: service
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: comments
  template:
    metadata:
      labels:
        app.kubernetes.io/name: comments
    spec:
      containers:
        - name: plaudit
          args: [serve, comments]
---
apiVersion: v1
kind: Service
metadata:
  name: comments
spec:
  selector:
    app.kubernetes.io/name: comments
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: comments
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: comments
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: comments
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: comments}
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 80}
