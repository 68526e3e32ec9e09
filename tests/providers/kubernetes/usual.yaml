{apiVersion: v1, kind: Namespace, metadata: {name: usual, labels: {}}}
---
apiVersion: v1
kind: Pod
metadata: {name: single}
spec:
  tolerations: [{key: dedicated, operator: Exists}]
  containers: [{name: main, image: "example.invalid/app:1", args: [], resources: {}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      priorityClassName: usual
      containers: [{name: main, image: "example.invalid/app:1", ports: [{containerPort: 5432}]}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {storageClassName: usual, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec: {containers: [{name: main, image: "example.invalid/app:1"}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  schedule: 0 3 * * *
  jobTemplate:
    spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: "example.invalid/app:1"}]}}}
---
apiVersion: v1
kind: Service
metadata: {name: db}
spec: {type: NodePort, selector: {app: db}, ports: [{port: 5432, targetPort: 5432}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: db}
spec: {defaultBackend: {service: {name: db, port: {number: 5432}}}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: closed}, spec: {podSelector: {}, ingress: []}}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: limits}, spec: {hard: {requests.storage: 1Gi}}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: usual, namespace: stray}, value: 10}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: usual}
provisioner: example.com/disk
parameters: {tier: slow}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: usual}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {usual: "true"}}]}
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: "system:usual [*] 100"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: usual}
subjects: [{kind: ServiceAccount, name: default}, {kind: Group, name: readers}]
