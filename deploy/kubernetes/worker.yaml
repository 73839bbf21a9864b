# Merged into every worker. A pod that is scaled down gets ten minutes to finish its job, then hands it back.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      terminationGracePeriodSeconds: 630
      volumes: [{ name: scratch, emptyDir: {} }]
      containers:
        - name: main
          env:
            - { name: HOUSELAYOUT_SHUTDOWN_GRACE_S, value: "600" }
          volumeMounts: [{ name: scratch, mountPath: /scratch }]
          livenessProbe:
            exec: { command: [sh, -c, "find /tmp/alive -mmin -1 | grep -q ."] }
            initialDelaySeconds: 60
            periodSeconds: 30
            timeoutSeconds: 10
