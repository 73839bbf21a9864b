# A job's memory cap lies below its pod's limit, so that the job fails with the cause and the pod lives.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gpu-worker
spec:
  selector:
    matchLabels: { app: gpu-worker }
  template:
    metadata:
      labels: { app: gpu-worker }
    spec:
      containers:
        - name: main
          image: houselayout-gpu-worker
          env: [{ name: HOUSELAYOUT_MAX_JOB_MEMORY_BYTES, value: "30064771072" }] # 28 GiB
          resources:
            requests: { cpu: "4", memory: 16Gi, ephemeral-storage: 100Gi }
            limits: { memory: 32Gi, nvidia.com/gpu: 1 }
      tolerations: [{ key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cpu-worker
spec:
  selector:
    matchLabels: { app: cpu-worker }
  template:
    metadata:
      labels: { app: cpu-worker }
    spec:
      containers:
        - name: main
          image: houselayout-cpu-worker
          env: [{ name: HOUSELAYOUT_MAX_JOB_MEMORY_BYTES, value: "7516192768" }] # 7 GiB
          resources:
            requests: { cpu: "1", memory: 2Gi }
            limits: { memory: 8Gi }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: quick-worker
spec:
  replicas: 2
  selector:
    matchLabels: { app: quick-worker }
  template:
    metadata:
      labels: { app: quick-worker }
    spec:
      containers:
        - name: main
          image: houselayout-cpu-worker
          args: [python, -m, houselayout_workers, quick]
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 2Gi }
