# Two replicas. Set the image, the public URL and the claims' storage, and make the secret first:
#
#   kubectl create secret generic readroom --from-literal=READROOM_TOKEN="$(openssl rand -hex 32)" \
#     --from-literal=READROOM_DATABASE_URL=postgresql://readroom:PASSWORD@HOST/readroom
#
# UID 1000 must be able to write to both volumes. There is no fsGroup, which would change the files' ownership.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: readroom
spec:
  replicas: 2
  selector:
    matchLabels: {app: readroom}
  template:
    metadata:
      labels: {app: readroom}
    spec:
      # Service links would set READROOM_PORT to a URL.
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: readroom
          image: registry.example.com/readroom:2.0.0
          envFrom:
            - secretRef: {name: readroom}
          env:
            - {name: READROOM_PUBLIC_URL, value: "https://files.example.com/team"}
            - {name: READROOM_STATE_DIR, value: /state/team}
            - {name: READROOM_WRITABLE, value: "true"}
          ports:
            - {name: http, containerPort: 8000}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 8
          # Not /healthz: a restart does not bring back a database or a volume.
          livenessProbe:
            tcpSocket: {port: http}
            initialDelaySeconds: 30
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 4Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: workspace, mountPath: /workspace}
            - {name: state, mountPath: /state}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: workspace
          persistentVolumeClaim: {claimName: readroom-workspace}
        - name: state
          persistentVolumeClaim: {claimName: readroom-state}
        - name: tmp
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: readroom
spec:
  selector: {app: readroom}
  ports:
    - {name: http, port: 8000, targetPort: http}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: readroom-workspace
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 50Gi}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: readroom-state
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 10Gi}
