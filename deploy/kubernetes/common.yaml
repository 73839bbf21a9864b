# Merged into every deployment.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # they would be read as HOUSELAYOUT_* settings
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: { type: RuntimeDefault }
      initContainers:
        - name: migrations
          image: houselayout-gateway
          args: [python, -m, houselayout_migrations]
          envFrom: [{ configMapRef: { name: houselayout } }, { secretRef: { name: houselayout } }]
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
      containers:
        - name: main
          envFrom: [{ configMapRef: { name: houselayout } }, { secretRef: { name: houselayout } }]
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
