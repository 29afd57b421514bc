# Each text takes the place of SLOT in each resource. fillSlot has the other abbreviations.

# Names.
- resources:
  - '{apiVersion: v1, kind: ConfigMap, metadata: {name: "SLOT"}}'
  - '{apiVersion: apps/v1, kind: Deployment, metadata: {name: "SLOT"}, spec: {PODS}}'
  takes: [a, 42-web, a.b, <253>]
  refuses: [<254>, Web, a_b, -a, a-, a..b, "a:b"]
- resources:
  - '{apiVersion: v1, kind: Namespace, metadata: {name: "SLOT"}}'
  - '{apiVersion: v1, kind: Service, metadata: {name: "SLOT"}, spec: {ports: [{port: 80}]}}'
  - '{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: "SLOT"}, spec: {PODS}}'
  takes: [a, 42-web, <63>]
  refuses: [<64>, a.b, Web, -a, a-]
- resources: ['{apiVersion: batch/v1, kind: Job, metadata: {name: "SLOT"}, spec: {template: {spec: {RUN}}}}']
  takes: [a.b, <63>]
  refuses: [<64>, Web]
- resources:
  - '{apiVersion: batch/v1, kind: Job, metadata: {name: "SLOT"}, spec: {manualSelector: true, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {RUN}}}}'
  takes: [<253>]
  refuses: [<254>]
- resources: ['{apiVersion: batch/v1, kind: Job, metadata: {name: "SLOT"}, spec: {completionMode: Indexed, completions: 100, template: {spec: {RUN}}}}']
  takes: [<60>]
  refuses: [<61>, a.b]
- resources: ['{apiVersion: batch/v1, kind: CronJob, metadata: {name: "SLOT"}, spec: {schedule: "@daily", jobTemplate: {spec: {template: {spec: {RUN}}}}}}']
  takes: [a.b, <52>]
  refuses: [<53>, Web]
- resources:
  - '{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: "SLOT"}}'
  - '{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "SLOT"}}'
  - '{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: "SLOT"}, roleRef: {kind: Role, name: a}}'
  - '{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: "SLOT"}}'
  takes: ["Shop:read_all", <1025>]
  refuses: [a/b, a%b, ..]

# Mappings of labels.
- resources: ['{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {SLOT}}}']
  takes: ['a: ""', "A_b.c: A_b.c", "<63>: <63>", "<253>/<63>: a"]
  refuses: ["a: <64>", "<64>: a", "<254>/a: a", "Shop/a: a", "a/b/c: a", "/a: a", "a: -a", "a: a.", "a: a b"]
- resources:
  - '{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 80}], selector: {SLOT}}}'
  - '{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {RUN, nodeSelector: {SLOT}}}'
  - '{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {RUN, volumes: [{name: a, ephemeral: {volumeClaimTemplate: {metadata: {labels: {SLOT}}, spec: {CLAIM}}}}]}}'
  - '{apiVersion: v1, kind: ReplicationController, metadata: {name: a}, spec: {template: {metadata: {labels: {SLOT}}, spec: {containers: [{name: a, image: a}]}}}}'
  - '{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a, SLOT}}, spec: {containers: [{name: a, image: a}]}}}}'
  - '{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {template: {spec: {RUN, nodeSelector: {SLOT}}}}}'
  - '{apiVersion: batch/v1, kind: CronJob, metadata: {name: a}, spec: {schedule: "@daily", jobTemplate: {spec: {template: {spec: {RUN, nodeSelector: {SLOT}}}}}}}'
  - '{apiVersion: batch/v1, kind: CronJob, metadata: {name: a}, spec: {schedule: "@daily", jobTemplate: {spec: {template: {metadata: {labels: {SLOT}}, spec: {RUN}}}}}}'
  - '{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: a}, handler: a, scheduling: {nodeSelector: {SLOT}}}'
  takes: ["branch: fix-1"]
  refuses: ["branch: fix/1", "a b: a"]
# The API server looks at these only when a controller makes something of them.
- resources:
  - '{apiVersion: batch/v1, kind: CronJob, metadata: {name: a}, spec: {schedule: "@daily", jobTemplate: {metadata: {labels: {SLOT}}, spec: {template: {spec: {RUN}}}}}}'
  - '{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a}, spec: {PODS, volumeClaimTemplates: [{metadata: {name: a, labels: {SLOT}}, spec: {CLAIM}}]}}'
  takes: ["branch: fix/1"]

# Label selectors.
- resources:
  - '{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {selector: {SLOT}}}'
  - '{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: a}, spec: {podSelector: {SLOT}}}'
  - '{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: a}, spec: {ingress: [{from: [{podSelector: {SLOT}}]}]}}'
  - '{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: a}, spec: {ingress: [{from: [{namespaceSelector: {SLOT}}]}]}}'
  - '{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: a}, spec: {egress: [{to: [{podSelector: {SLOT}}]}]}}'
  - '{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: a}, spec: {egress: [{to: [{namespaceSelector: {SLOT}}]}]}}'
  - '{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, spec: {CLAIM, selector: {SLOT}}}'
  - '{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a}, spec: {PODS, volumeClaimTemplates: [{metadata: {name: a}, spec: {CLAIM, selector: {SLOT}}}]}}'
  - '{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {RUN, volumes: [{name: a, ephemeral: {volumeClaimTemplate: {spec: {CLAIM, selector: {SLOT}}}}}]}}'
  - '{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {RUN, topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule, labelSelector: {SLOT}}]}}'
  - '{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {RUN, affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a, namespaceSelector: {SLOT}}]}}}}'
  - '{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {template: {spec: {RUN, affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: a, labelSelector: {SLOT}}}]}}}}}}'
  - '{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: a}, aggregationRule: {clusterRoleSelectors: [{SLOT}]}}'
  - '{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: a}, webhooks: [{name: a.example.test, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: a}}, namespaceSelector: {SLOT}}]}'
  - '{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: a}, webhooks: [{name: a.example.test, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: a}}, objectSelector: {SLOT}}]}'
  takes: ["matchLabels: {a: fix-1}, matchExpressions: [{key: b, operator: In, values: [fix-1]}]"]
  refuses:
  - "matchLabels: {a: fix/1}"
  - "matchExpressions: [{key: a b, operator: Exists}]"
  - "matchExpressions: [{key: a, operator: In, values: [a, fix/1]}]"
- resources:
  - '{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {selector: {matchExpressions: [{SLOT}]}, template: {metadata: {labels: {a: a}}, spec: {containers: [{name: a, image: a}]}}}}'
  - '{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {RUN, affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{SLOT}]}]}}}}}'
  - '{apiVersion: v1, kind: PersistentVolume, metadata: {name: a}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], local: {path: /a}, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{SLOT}]}]}}}}'
  takes: ["key: a, operator: In, values: [a, fix-1]"]
  refuses: ["key: a, operator: In, values: [a, fix/1]", "key: a b, operator: DoesNotExist"]
- resources:
  - '{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {RUN, affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{SLOT}]}}]}}}}'
  takes: ["key: a, operator: In, values: [fix/1]"]
  refuses: ["key: a b, operator: Exists"]

# Hosts.
- resources: ['{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: a}, spec: {rules: [{host: "SLOT"}]}}']
  takes: ["", a, 42.example.test, "*.example.test", <64>.test, <248>.test, "*.<251>", 192.0.2.256, 1.192.0.2.1]
  refuses: [<249>.test, "*.<252>", Shop.test, a_b.test, a-.test, a..test, a.test., "a.test:80", "*", "a.*.test", "*a.test", 192.0.2.1, 192.0.2.01]
- resources: ['{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: a}, spec: {rules: [{host: a}], tls: [{hosts: ["SLOT"]}]}}']
  takes: ["*.example.test", <64>.test, 192.0.2.1]
  refuses: ["", "*", Shop.test, <249>.test]
