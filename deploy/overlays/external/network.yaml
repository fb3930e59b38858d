# Narrow this to your stores' addresses, and add their ports if they are not the usual ones.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-stores
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/component: service
  policyTypes: [Egress]
  egress:
    - ports: [{port: 5432}, {port: 6379}, {port: 6380}, {port: 26379}]
