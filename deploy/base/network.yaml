# Nothing passes but what a policy allows.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deny-all
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: services
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/component: service
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              plaudit/client: "true"
      ports: [{port: grpc}]
    - from:
        - namespaceSelector:
            matchLabels:
              plaudit/monitoring: "true"
      ports: [{port: metrics}]
  egress:
    # DNS, and an identity provider's keys.
    - ports: [{port: 53, protocol: UDP}, {port: 53}, {port: 443}]
    # A trace collector.
    - to:
        - namespaceSelector:
            matchLabels:
              plaudit/monitoring: "true"
      ports: [{port: 4317}]
