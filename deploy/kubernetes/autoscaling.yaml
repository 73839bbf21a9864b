# Workers scale on the gateway's metrics, through an adapter for external metrics. Every gateway reports the whole
# system, so have the adapter take the maximum over them, not the sum.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: gateway
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: gateway }
  minReplicas: 2
  maxReplicas: 6
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: gpu-worker
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: gpu-worker }
  minReplicas: 1
  maxReplicas: 8
  metrics:
    - type: External
      external:
        metric: { name: houselayout_queue_depth, selector: { matchLabels: { queue: gpu } } }
        target: { type: AverageValue, averageValue: "2" }
    - type: External
      external:
        metric: { name: houselayout_jobs_running, selector: { matchLabels: { queue: gpu } } }
        target: { type: AverageValue, averageValue: "1" }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: cpu-worker
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: cpu-worker }
  minReplicas: 1
  maxReplicas: 8
  metrics:
    - type: External
      external:
        metric: { name: houselayout_queue_depth, selector: { matchLabels: { queue: cpu } } }
        target: { type: AverageValue, averageValue: "2" }
    - type: External
      external:
        metric: { name: houselayout_jobs_running, selector: { matchLabels: { queue: cpu } } }
        target: { type: AverageValue, averageValue: "1" }
