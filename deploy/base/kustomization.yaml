# The five targets. An overlay adds the Secret `plaudit`, and the stores or the way to them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - articles.yaml
  - groups.yaml
  - comments.yaml
  - games.yaml
  - writeback.yaml
  - network.yaml
  - route.yaml
patches:
  - path: pod.yaml
    target: {kind: Deployment, labelSelector: app.kubernetes.io/component=service}
configMapGenerator:
  - name: plaudit
    literals:
      - PLAUDIT_LISTEN=0.0.0.0:50051
      - PLAUDIT_METRICS_LISTEN=0.0.0.0:9464
      - PLAUDIT_DRAIN_DELAY=5s
      - PLAUDIT_REFLECT_ALL=true
      - PLAUDIT_LOG_FORMAT=json
