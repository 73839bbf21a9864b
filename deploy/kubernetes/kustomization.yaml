# Needs Postgres, Redis and an S3 store, named in the secret `houselayout`; see docs/operations.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: houselayout
resources:
  - gateway.yaml
  - workers.yaml
  - autoscaling.yaml
configMapGenerator:
  - name: houselayout
    literals:
      - HOUSELAYOUT_LOG_LEVEL=INFO
# Give each a newName in your own registry.
images:
  - { name: houselayout-gateway, newTag: 0.2.0 }
  - { name: houselayout-gpu-worker, newTag: 0.2.0 }
  - { name: houselayout-cpu-worker, newTag: 0.2.0 }
patches:
  - path: common.yaml
    target: { kind: Deployment }
  - path: worker.yaml
    target: { kind: Deployment, name: ".*-worker" }
