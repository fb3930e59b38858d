# Plaudit with one durable Redis and one Postgres in the cluster. `scripts/secrets` writes `.env`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: plaudit
resources:
  - ../../base
  - redis.yaml
  - postgres.yaml
  - network.yaml
secretGenerator:
  - name: plaudit
    envs: [.env]
images:
  - name: plaudit
    newName: registry.example/plaudit
    newTag: 0.1.0
