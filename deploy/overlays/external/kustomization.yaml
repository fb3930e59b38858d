# Plaudit on stores that are run elsewhere. `.env` has their URLs and the secret for tokens.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: plaudit
resources:
  - ../../base
  - network.yaml
secretGenerator:
  - name: plaudit
    envs: [.env]
images:
  - name: plaudit
    newName: registry.example/plaudit
    newTag: 0.1.0
