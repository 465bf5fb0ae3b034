# Three nodes behind a TCP load balancer. They keep nothing on disk: bring your own PostgreSQL.
# Set the image and the public URL, and make the two secrets first:
#
#   kubectl create secret generic busway --from-file=postgres-url
#   kubectl create secret tls busway-tls --cert tls.crt --key tls.key    For bus.example.com and *.bus.example.com
#   kubectl apply -f kubernetes.yaml
#   kubectl exec deploy/busway -- busway cluster status

apiVersion: apps/v1
kind: Deployment
metadata:
  name: busway
spec:
  replicas: 3
  selector:
    matchLabels: { app.kubernetes.io/name: busway }
  strategy:
    # The new node is up before an old one stops, so there is room for its namespaces.
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  template:
    metadata:
      labels: { app.kubernetes.io/name: busway }
    spec:
      automountServiceAccountToken: false
      # A service named busway would otherwise set variables that begin with BUSWAY_.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: busway }
      containers:
        - name: busway
          image: registry.example.com/busway:latest
          args:
            - --port=5671
            - --public-url=https://bus.example.com
            - --tls-cert=/tls/tls.crt
            - --tls-key=/tls/tls.key
            - --unit-pool=16
          env:
            - name: BUSWAY_POSTGRES_URL
              valueFrom: { secretKeyRef: { name: busway, key: postgres-url } }
            - name: BUSWAY_NODE_NAME
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            - name: BUSWAY_NODE_ADDRESS
              valueFrom: { fieldRef: { fieldPath: status.podIP } }
          ports:
            - { name: clients, containerPort: 5671 }
          # 16 units are one core and 2 GiB. There is no CPU limit, since a throttled node renews its lease late.
          resources:
            requests: { cpu: "1", memory: 2560Mi }
            limits: { memory: 2560Mi }
          readinessProbe:
            httpGet: { path: /health, port: clients }
            periodSeconds: 2
            failureThreshold: 2
          # Not /health: that fails while the database is away, which a restart would not mend.
          livenessProbe:
            tcpSocket: { port: clients }
            initialDelaySeconds: 30
          lifecycle:
            # Time for the balancer to stop sending clients. On SIGTERM the node then hands its namespaces over.
            preStop:
              exec: { command: ["sleep", "5"] }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tls, mountPath: /tls, readOnly: true }
            - { name: home, mountPath: /var/lib/busway }
            - { name: certs, mountPath: /certs }
      volumes:
        - { name: tls, secret: { secretName: busway-tls } }
        - { name: home, emptyDir: {} }
        - { name: certs, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  name: busway
spec:
  type: LoadBalancer
  # Keeps the client's address, for IP rules and the list of connections.
  externalTrafficPolicy: Local
  selector: { app.kubernetes.io/name: busway }
  ports:
    - { name: amqps, port: 5671, targetPort: clients }
    - { name: https, port: 443, targetPort: clients }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: busway
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: busway }
