# One GPU for each replica of the pool, with the image from cuda.Dockerfile. After pool.yaml:
#   kubectl patch deployment firstword --patch-file deploy/kubernetes/gpu.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: firstword
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: firstword}
  template:
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      # The root is read-only, and Kubernetes does not fill a volume from the image as Docker does.
      initContainers:
        - name: copy-voices
          image: registry.example.com/firstword-cuda:0.1.0
          command: [cp, -R, /var/cache/firstword/., /cache]
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: cache, mountPath: /cache}
      containers:
        - name: firstword
          image: registry.example.com/firstword-cuda:0.1.0
          startupProbe:
            failureThreshold: 900 # Each new pod prepares its voices for its GPU.
          resources:
            # Raise FirstwordMemoryHigh in monitoring/alerts.yaml to match.
            limits: {memory: 8Gi, nvidia.com/gpu: "1"}
          volumeMounts:
            - {name: cache, mountPath: /var/cache/firstword}
      volumes:
        - {name: cache, emptyDir: {}}
