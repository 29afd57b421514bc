# Each pair is what stands in the place of SLOT before and after. fillSlot has the other abbreviations.

# Workloads.
- resources:
  - '{apiVersion: apps/v1, kind: Deployment, metadata: {name: NAME}, spec: {template: {metadata: {labels: {a: a, b: ""}}, spec: {containers: [{name: a, image: a}]}}, SLOT}}'
  - '{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: NAME}, spec: {template: {metadata: {labels: {a: a, b: ""}}, spec: {containers: [{name: a, image: a}]}}, SLOT}}'
  - '{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: NAME}, spec: {template: {metadata: {labels: {a: a, b: ""}}, spec: {containers: [{name: a, image: a}]}}, SLOT}}'
  - '{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: NAME}, spec: {template: {metadata: {labels: {a: a, b: ""}}, spec: {containers: [{name: a, image: a}]}}, SLOT}}'
  takes: [["selector: {matchLabels: {a: a}}", "selector: {matchLabels: {a: a}, matchExpressions: []}, minReadySeconds: 5"]]
  refuses: [["selector: {matchLabels: {a: a}}", 'selector: {matchLabels: {a: a, b: ""}}']]
- resources: ['{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: NAME}, spec: {PODS, SLOT}}']
  takes:
  - ["", "podManagementPolicy: OrderedReady"]
  - ["podManagementPolicy: OrderedReady", ""]
  - ["", "replicas: 3, revisionHistoryLimit: 2"]
  - - "volumeClaimTemplates: [{metadata: {name: a}, spec: {CLAIM}}]"
    - "volumeClaimTemplates: [{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a, creationTimestamp: null}, spec: {CLAIM, volumeMode: Filesystem}, status: {phase: Pending}}]"
  refuses:
  - ["", "podManagementPolicy: Parallel"]
  - ["", "serviceName: a"]
  - ["", "volumeClaimTemplates: [{metadata: {name: a}, spec: {CLAIM}}]"]
  - ["volumeClaimTemplates: [{metadata: {name: a}, spec: {CLAIM}}]", 'volumeClaimTemplates: [{metadata: {name: a}, spec: {CLAIM, storageClassName: ""}}]']
- resources: ['{apiVersion: batch/v1, kind: Job, metadata: {name: NAME}, spec: {template: {spec: {RUN}}, SLOT}}']
  takes:
  - ["", "completions: 1, completionMode: NonIndexed, parallelism: 2, backoffLimit: 1"]
  - ["completionMode: NonIndexed", ""]
  - ["completions: 1, parallelism: 1", ""]
  - ["completionMode: Indexed, completions: 2, parallelism: 2", "completionMode: Indexed, completions: 3, parallelism: 3"]
  - - "podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}"
    - 'podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}'
  refuses:
  - ["", "completions: 2"]
  - ["completions: 1", ""]
  - ["parallelism: 2", "parallelism: 2, completions: 1"]
  - ["completions: 1", "completions: 1, completionMode: Indexed"]
  - ["completionMode: Indexed, completions: 2, parallelism: 2", "completionMode: Indexed, completions: 3, parallelism: 2"]
  - ["completionMode: Indexed, completions: 2, backoffLimitPerIndex: 1", "completionMode: Indexed, completions: 2, backoffLimitPerIndex: 2"]
  - ["completionMode: Indexed, completions: 2", "completionMode: Indexed, completions: 2, successPolicy: {rules: [{succeededCount: 1}]}"]
  - ["", "podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}"]
  - ["", "managedBy: example.test/a"]
- resources: ['{apiVersion: batch/v1, kind: Job, metadata: {name: NAME}, spec: {manualSelector: true, selector: {matchLabels: {SLOT}}, template: {metadata: {labels: {a: a, b: b}}, spec: {RUN}}}}']
  refuses: [["a: a", "b: b"]]
- resources: ['{apiVersion: batch/v1, kind: Job, metadata: {name: NAME}, spec: {suspend: true, template: {SLOT}}}']
  takes:
  - ["spec: {RUN}", "metadata: {labels: {a: a}}, spec: {RUN, nodeSelector: {a: a}, tolerations: [{operator: Exists}], schedulingGates: [{name: a}]}"]
  - ["spec: {RUN}", "spec: {RUN, affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}}"]
  refuses: [["spec: {RUN}", "spec: {RUN, hostname: a}"]]
- resources:
  - '{apiVersion: batch/v1, kind: Job, metadata: {name: NAME}, spec: {template: {spec: {RUN, SLOT}}}}'
  - '{apiVersion: v1, kind: Pod, metadata: {name: NAME}, spec: {RUN, SLOT}}'
  takes:
  - ["", "dnsPolicy: ClusterFirst, schedulerName: default-scheduler, terminationGracePeriodSeconds: 30, securityContext: {}, hostNetwork: false, hostPID: false, hostIPC: false"]
  - ["dnsPolicy: ClusterFirst, terminationGracePeriodSeconds: 30", ""]
  - ["volumes: [{name: a, configMap: {name: a}}]", "volumes: [{name: a, configMap: {name: a, defaultMode: 420}}]"]
  - ["volumes: [{name: a, emptyDir: {sizeLimit: 1Gi}}]", "volumes: [{name: a, emptyDir: {sizeLimit: 1024Mi}}]"]
  - ["volumes: [{name: a, persistentVolumeClaim: {claimName: a}}]", "volumes: [{name: a, persistentVolumeClaim: {claimName: a, readOnly: false}}]"]
  - - "volumes: [{name: a, projected: {sources: [{serviceAccountToken: {path: a}}]}}]"
    - "volumes: [{name: a, projected: {sources: [{serviceAccountToken: {path: a, expirationSeconds: 3600}}]}}]"
  refuses:
  - ["", "dnsPolicy: Default"]
  - ["", "nodeSelector: {a: a}"]
  - ["", "automountServiceAccountToken: false"]
  - ["terminationGracePeriodSeconds: 5", ""]
- resources:
  - '{apiVersion: batch/v1, kind: Job, metadata: {name: NAME}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, SLOT}]}}}}'
  - '{apiVersion: v1, kind: Pod, metadata: {name: NAME}, spec: {containers: [{name: a, SLOT}]}}'
  takes:
  - ["image: 'example.test:5000/a'", "image: 'example.test:5000/a', imagePullPolicy: Always"]
  - ["image: 'a:1', imagePullPolicy: IfNotPresent", "image: 'a:1'"]
  - ["image: a", "image: a, resources: {}, args: [], terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, stdin: false, stdinOnce: false, tty: false"]
  - ["image: a, ports: [{containerPort: 80}]", "image: a, ports: [{containerPort: 80, protocol: TCP}]"]
  - ["image: a, resources: {requests: {cpu: 0.5}}", "image: a, resources: {requests: {cpu: 500m}}"]
  - ["image: a, env: [{name: A}]", "image: a, env: [{name: A, value: ''}]"]
  - - "image: a, env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]"
    - "image: a, env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name, apiVersion: v1}}}]"
  - - "image: a, livenessProbe: {httpGet: {port: 80}}"
    - "image: a, livenessProbe: {httpGet: {port: 80, path: /, scheme: HTTP}, initialDelaySeconds: 0, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}"
  refuses:
  - ["image: 'a:1'", "image: 'a:1', imagePullPolicy: Always"]
  - ["image: a", "image: a, securityContext: {}"]
  - ["image: a, args: [a]", "image: a, args: [a, '']"]
  - ["image: a, env: [{name: A}, {name: B}]", "image: a, env: [{name: B}, {name: A}]"]
  - ["image: a, resources: {requests: {cpu: 0.5}}", "image: a, resources: {requests: {cpu: 501m}}"]
- resources: ['{apiVersion: batch/v1, kind: Job, metadata: {name: NAME}, spec: {template: {spec: {restartPolicy: Never, SLOT}}}}']
  refuses:
  - ["containers: [{name: a, image: a}]", "containers: [{name: a, image: b}]"]
  - ["containers: [{name: a, image: a}]", "containers: [{name: a, image: a}], enableServiceLinks: true"]
- resources: ['{apiVersion: v1, kind: Pod, metadata: {name: NAME}, spec: {SLOT}}']
  takes:
  - ["containers: [{name: a, image: 'a:1'}]", "containers: [{name: a, image: 'a:latest'}], restartPolicy: Always, enableServiceLinks: true, serviceAccountName: default"]
  - ["RUN, initContainers: [{name: b, image: a}]", "RUN, initContainers: [{name: b, image: b}]"]
  - ["RUN", "RUN, activeDeadlineSeconds: 9"]
  - ["RUN, activeDeadlineSeconds: 10", "RUN, activeDeadlineSeconds: 9"]
  - ["RUN", "RUN, tolerations: [{key: a}]"]
  - ["RUN, tolerations: [{key: a, effect: NoExecute, tolerationSeconds: 1}]", "RUN, tolerations: [{key: b}, {key: a, effect: NoExecute, tolerationSeconds: 2}]"]
  - ["RUN, schedulingGates: [{name: a}]", "RUN"]
  refuses:
  - ["containers: [{name: a, image: a}]", "containers: [{name: a, image: a}, {name: b, image: a}]"]
  - ["RUN, activeDeadlineSeconds: 9", "RUN, activeDeadlineSeconds: 10"]
  - ["RUN, activeDeadlineSeconds: 9", "RUN"]
  - ["RUN, tolerations: [{key: a}]", "RUN, tolerations: [{key: b}]"]
  - ["RUN", "RUN, schedulingGates: [{name: a}]"]

# Data and volumes.
- resources: ['{apiVersion: v1, kind: ConfigMap, metadata: {name: NAME}, SLOT}']
  takes:
  - ["data: {a: a}", "data: {a: b}, immutable: true"]
  - ["immutable: true", "immutable: true, data: {}"]
  refuses:
  - ["immutable: true, data: {a: a}", "immutable: true, data: {a: b}"]
  - ["immutable: true, data: {a: a}", "immutable: true, data: {a: a, b: ''}"]
  - ["immutable: true, binaryData: {a: YQ==}", "immutable: true, binaryData: {a: Yg==}"]
  - ["immutable: true", "immutable: false"]
  - ["immutable: true", ""]
- resources: ['{apiVersion: v1, kind: Secret, metadata: {name: NAME}, SLOT}']
  takes:
  - ["", "type: Opaque"]
  - ["type: Opaque", ""]
  - ["data: {a: YQ==}", "data: {a: Yg==}"]
  - ["immutable: true, data: {a: YQ==}", "immutable: true, stringData: {a: a}"]
  - ["immutable: true, stringData: {a: a}", "immutable: true"]
  refuses:
  - ["", "type: example.test/a"]
  - ["type: example.test/a", ""]
  - ["immutable: true, data: {a: YQ==}", "immutable: true, data: {a: Yg==}"]
  - ["immutable: true, data: {a: YQ==}", "immutable: true"]
  - ["immutable: true, stringData: {a: a}", "immutable: true, stringData: {a: b}"]
  - ["immutable: true", ""]
- resources: ['{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: NAME}, spec: {storageClassName: grows, accessModes: [ReadWriteOnce], resources: {requests: {storage: SLOT}}}}']
  takes: [[9Gi, 10Gi], [1Gi, 1024Mi], [1G, 1Gi]]
  refuses: [[10Gi, 9Gi], [1Gi, 1G]]
- resources: ['{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: NAME}, spec: {SLOT}}']
  takes:
  - ["CLAIM", "CLAIM, volumeMode: Filesystem, volumeName: a, storageClassName: a"]
  - ["CLAIM, volumeMode: Filesystem", "CLAIM"]
  - ["CLAIM, volumeAttributesClassName: a", "CLAIM, volumeAttributesClassName: b"]
  refuses:
  - ["CLAIM", "CLAIM, volumeMode: Block"]
  - ["CLAIM, volumeName: a", "CLAIM, volumeName: b"]
  - ["CLAIM, volumeName: a", "CLAIM"]
  - ["CLAIM, storageClassName: ''", "CLAIM, storageClassName: a"]
  - ["CLAIM, storageClassName: ''", "CLAIM"]
  - ["CLAIM", "accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}"]
- resources: ['{apiVersion: v1, kind: PersistentVolume, metadata: {name: NAME}, spec: {hostPath: {path: /a}, SLOT}}']
  takes:
  - - "capacity: {storage: 2Gi}, accessModes: [ReadWriteOnce]"
    - "capacity: {storage: 1Gi}, accessModes: [ReadWriteMany], claimRef: {name: a}, persistentVolumeReclaimPolicy: Delete, storageClassName: a"
- resources: ['{apiVersion: v1, kind: PersistentVolume, metadata: {name: NAME}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], SLOT}}']
  takes:
  - ["csi: {driver: a, volumeHandle: a}", "csi: {driver: a, volumeHandle: a, controllerExpandSecretRef: {name: a, namespace: a}}, mountOptions: [ro], volumeAttributesClassName: a"]
  - ["hostPath: {path: /a}", "hostPath: {path: /a, type: ''}, volumeMode: Filesystem"]
  - ["hostPath: {path: /a}", "hostPath: {path: /a}, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}"]
  refuses:
  - ["csi: {driver: a, volumeHandle: a}", "csi: {driver: a, volumeHandle: b}"]
  - ["nfs: {server: a.test, path: /a}", "nfs: {server: a.test, path: /b}"]
  - ["gcePersistentDisk: {pdName: a}", "gcePersistentDisk: {pdName: b}"]
  - ["hostPath: {path: /a}", "hostPath: {path: /a}, volumeMode: Block"]
  - - "local: {path: /a}, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}"
    - "local: {path: /a}, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: b, operator: Exists}]}]}}"
- resources: ['{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: NAME}, SLOT}']
  takes: [["provisioner: a", "provisioner: a, reclaimPolicy: Delete, volumeBindingMode: Immediate, allowVolumeExpansion: true"]]
  refuses:
  - ["provisioner: a", "provisioner: b"]
  - ["provisioner: a", "provisioner: a, parameters: {a: ''}"]
  - ["provisioner: a", "provisioner: a, reclaimPolicy: Retain"]
  - ["provisioner: a", "provisioner: a, volumeBindingMode: WaitForFirstConsumer"]
- resources: ['{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: NAME}, spec: {SLOT}}']
  takes: [["", "attachRequired: true, volumeLifecycleModes: [Persistent], podInfoOnMount: true"]]
  refuses: [["", "attachRequired: false"], ["", "volumeLifecycleModes: [Ephemeral]"]]

# Networking.
- resources: ['{apiVersion: v1, kind: Service, metadata: {name: NAME}, spec: {ports: [{port: 80}], SLOT}}']
  takes:
  - ["clusterIP: 10.96.0.9", ""]
  - ["clusterIP: None", ""]
  - ["clusterIP: 10.96.0.9", "clusterIP: 10.96.0.9, clusterIPs: [10.96.0.9]"]
  - ["", "clusterIP: ''"]
  - ["type: ExternalName, externalName: a.test", "clusterIP: None"]
  - ["clusterIP: None", "type: ExternalName, externalName: a.test"]
  - ["", "type: LoadBalancer, loadBalancerClass: a"]
  - ["type: LoadBalancer, loadBalancerClass: a", ""]
  - ["type: LoadBalancer", "type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 30001"]
  - ["type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 30001", "type: LoadBalancer, externalTrafficPolicy: Local"]
  refuses:
  - ["", "clusterIP: None"]
  - ["", "clusterIP: 10.96.0.9"]
  - ["clusterIP: 10.96.0.8, clusterIPs: [10.96.0.8]", "clusterIP: 10.96.0.9, clusterIPs: [10.96.0.9]"]
  - ["type: LoadBalancer", "type: LoadBalancer, loadBalancerClass: a"]
  - ["type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 30001", "type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 30002"]
- resources: ['{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: NAME}, SLOT}']
  takes: [["addressType: IPv4", "addressType: IPv4, ports: [{port: 80}]"]]
  refuses: [["addressType: IPv4", "addressType: IPv6"]]
- resources: ['{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: NAME}, spec: {SLOT}}']
  takes: [["controller: example.test/a", "controller: example.test/a, parameters: {kind: A, name: a}"]]
  refuses: [["controller: example.test/a", "controller: example.test/b"]]

# Others.
- resources:
  - '{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: NAME}, SLOT}'
  - '{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: NAME}, SLOT}'
  takes: [["roleRef: {kind: ClusterRole, name: a}", "roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: a}, subjects: [{kind: User, name: a}]"]]
  refuses: [["roleRef: {kind: ClusterRole, name: a}", "roleRef: {kind: ClusterRole, name: b}"]]
- resources: ['{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: NAME}, SLOT}']
  takes: [["", "value: 0, preemptionPolicy: PreemptLowerPriority, description: a"]]
  refuses: [["value: 1", "value: 2"], ["", "preemptionPolicy: Never"]]
- resources: ['{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: NAME}, SLOT}']
  takes: [["handler: a", "handler: a, scheduling: {nodeSelector: {a: a}}"]]
  refuses: [["handler: a", "handler: b"]]
- resources:
  - '{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.NAME.test}, spec: {group: NAME.test, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}], SLOT}}'
  takes: [["scope: Cluster, names: {plural: as, kind: A}", "scope: Cluster, names: {plural: as, kind: A, shortNames: [b]}"]]
  refuses:
  - ["scope: Cluster, names: {plural: as, kind: A}", "scope: Namespaced, names: {plural: as, kind: A}"]
  - ["scope: Cluster, names: {plural: as, kind: A}", "scope: Cluster, names: {plural: as, kind: B}"]
