apiVersion: apps/v1
kind: Deployment
metadata:
  name: writeback
  labels:
    app.kubernetes.io/component: service
spec:
  # One would do. With two, one is there to flush while the other is replaced.
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: writeback
  template:
    metadata:
      labels:
        app.kubernetes.io/name: writeback
    spec:
      containers:
        - name: plaudit
          args: [serve, writeback]
---
apiVersion: v1
kind: Service
metadata:
  name: writeback
spec:
  selector:
    app.kubernetes.io/name: writeback
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: writeback
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: writeback
