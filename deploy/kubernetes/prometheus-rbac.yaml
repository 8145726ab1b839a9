# Lets monitoring/prometheus.yaml find the pool's pods. Apply it in the pool's namespace, and run
# Prometheus there with `serviceAccountName: firstword-prometheus`.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: firstword-prometheus
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: firstword-prometheus
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: firstword-prometheus
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: firstword-prometheus}
subjects:
  - {kind: ServiceAccount, name: firstword-prometheus}
