# The table of kinds: API group, then kind, then the fields of Kind in kind.go.
#
# A key may list several groups or kinds. The kind * is any other of that group, and the group *.example.com is that
# domain and all below it. An entry of {} says that the kind is harmless: it acts only inside its own namespace.
# detachFrom drops a custom resource that has no entry, so check a new one against its CRD for anything that names
# another namespace or something outside the cluster.

# Kubernetes' own

core:
  Pod:
    isPod: true
    immutable: spec
    mutable: spec.containers.*.image spec.initContainers.*.image
    setOnce: spec.activeDeadlineSeconds
  ReplicationController: {pods: spec.template, plainSelector: spec.selector, replicas: spec.replicas}
  Service:
    name: service
    plainSelector: spec.selector
    fixedAddresses: spec.loadBalancerIP spec.externalIPs.* spec.clusterIP spec.clusterIPs.* spec.ports.*.nodePort spec.healthCheckNodePort
    immutable: spec.clusterIP spec.clusterIPs spec.loadBalancerClass spec.healthCheckNodePort
  Endpoints: {endpoints: subsets.*.addresses.*.ip subsets.*.notReadyAddresses.*.ip, role: endpoints, uncut: subsets}
  ConfigMap: {base64: binaryData.*, frozen: data binaryData immutable}
  Secret: {base64: data.*, immutable: type, frozen: data stringData immutable}
  ServiceAccount:
    needs: [{kind: Secret, at: imagePullSecrets.*, pull: true}]
  PersistentVolumeClaim:
    claims: spec
    immutable: spec
    mutable: spec.volumeAttributesClassName
    setOnce: spec.volumeName spec.storageClassName
  PersistentVolume:
    selectors: spec.nodeAffinity.required.nodeSelectorTerms.*
    uncut: spec
    immutable: spec
    mutable: >-
      spec.capacity spec.accessModes spec.claimRef spec.persistentVolumeReclaimPolicy spec.storageClassName
      spec.mountOptions spec.volumeAttributesClassName
    setOnce: spec.nodeAffinity spec.csi.controllerExpandSecretRef
  Namespace: {name: label}
  Event: {name: pathSegment}
  "*": {}
apps:
  Deployment: {pods: spec.template, selector: spec.selector, replicas: spec.replicas, shrinks: true, immutable: spec.selector}
  ReplicaSet: {pods: spec.template, selector: spec.selector, replicas: spec.replicas, immutable: spec.selector}
  DaemonSet: {role: nodeAgent, pods: spec.template, selector: spec.selector, immutable: spec.selector}
  StatefulSet:
    name: label
    pods: spec.template
    selector: spec.selector
    replicas: spec.replicas
    claims: spec.volumeClaimTemplates.*.spec
    immutable: spec.selector spec.serviceName spec.volumeClaimTemplates spec.podManagementPolicy
  "*": {}
batch:
  Job:
    role: task
    name: job
    pods: spec.template
    replicas: spec.parallelism
    selectors: spec.selector
    immutable: >-
      spec.selector spec.template spec.completions spec.completionMode spec.podFailurePolicy spec.successPolicy
      spec.backoffLimitPerIndex spec.managedBy
  CronJob: {role: schedule, name: cronJob, pods: spec.jobTemplate.spec.template, suspend: spec.suspend}
autoscaling:
  HorizontalPodAutoscaler: {role: autoscaler}
policy:
  PodDisruptionBudget: {role: disruptionBudget, name: pathSegment, selector: spec.selector}
  PodSecurityPolicy: {clusterScoped: true}
networking.k8s.io extensions:
  Ingress:
    role: route
    hosts: spec.rules.*.host
    tlsHosts: spec.tls.*.hosts.*
    tls: spec.tls.*
    tlsSecret: secretName
    needs:
    - kind: Service
      backend: true
      at: >-
        spec.defaultBackend.service spec.rules.*.http.paths.*.backend.service
        spec.backend.serviceName spec.rules.*.http.paths.*.backend.serviceName
    - {kind: Secret, at: spec.tls.*.secretName}
networking.k8s.io:
  NetworkPolicy:
    selector: spec.podSelector
    selectors: >-
      spec.ingress.*.from.*.podSelector spec.ingress.*.from.*.namespaceSelector
      spec.egress.*.to.*.podSelector spec.egress.*.to.*.namespaceSelector
    uncut: spec
  IngressClass: {immutable: spec.controller}
  IPAddress: {name: pathSegment}
discovery.k8s.io:
  EndpointSlice: {endpoints: endpoints.*.addresses.*, role: endpoints, immutable: addressType, uncut: endpoints}
storage.k8s.io:
  StorageClass: {immutable: provisioner parameters reclaimPolicy volumeBindingMode}
  CSIDriver: {name: pathSegment, immutable: spec.attachRequired spec.volumeLifecycleModes}
rbac.authorization.k8s.io:
  RoleBinding ClusterRoleBinding: {name: pathSegment, immutable: roleRef}
  ClusterRole: {name: pathSegment, selectors: aggregationRule.clusterRoleSelectors.*}
  "*": {name: pathSegment}
admissionregistration.k8s.io:
  MutatingWebhookConfiguration ValidatingWebhookConfiguration: {selectors: webhooks.*.namespaceSelector webhooks.*.objectSelector}
node.k8s.io:
  RuntimeClass: {labels: scheduling.nodeSelector, immutable: handler}
scheduling.k8s.io:
  PriorityClass: {immutable: value preemptionPolicy}
apiextensions.k8s.io:
  CustomResourceDefinition: {immutable: spec.scope spec.names.kind}
coordination.k8s.io:
  Lease: {}
  LeaseCandidate: {name: pathSegment}
resource.k8s.io:
  ResourceClaim ResourceClaimTemplate: {}
apiregistration.k8s.io certificates.k8s.io user.openshift.io authorization.openshift.io:
  "*": {name: pathSegment}

# Workloads, and what starts or scales them

argoproj.io:
  Rollout: {pods: spec.template, selector: spec.selector, replicas: spec.replicas, shrinks: true}
  Workflow: {role: task, apiPods: workflows.argoproj.io/workflow=*}
  CronWorkflow: {role: schedule, suspend: spec.suspend, apiPods: workflows.argoproj.io/workflow=*}
  WorkflowTemplate: {apiPods: workflows.argoproj.io/workflow=*}
  AnalysisTemplate: {uncut: spec.metrics.*.provider.prometheus}
  ClusterWorkflowTemplate ClusterAnalysisTemplate: {clusterScoped: true}
  Application ApplicationSet: {role: deployer}
  AppProject: {role: shared}
  EventSource Sensor: {role: trigger}
  EventBus: {}
operators.coreos.com:
  CatalogSource OperatorGroup Subscription: {role: shared}
argocd-image-updater.argoproj.io:
  ImageUpdater: {role: shared}
apps.openshift.io:
  DeploymentConfig: {pods: spec.template, plainSelector: spec.selector, replicas: spec.replicas, shrinks: true}
image.openshift.io:
  ImageStream: {uncut: spec}
serving.knative.dev:
  Service:
    pods: spec.template
    makes: [{kind: Service}]
  DomainMapping:
    role: route
    otherHosts: metadata.name
    needs:
    - {kind: Service, backend: true, at: spec.ref}
    - {kind: Secret, at: spec.tls.secretName}
flagger.app:
  Canary:
    otherHosts: spec.service.hosts.*
    makes: [{kind: Service, at: spec.targetRef.name spec.service.name}]
  MetricTemplate: {uncut: spec}
tekton.dev:
  PipelineRun TaskRun: {role: task}
  Pipeline Task: {}
keda.sh:
  ScaledJob: {role: trigger, pods: spec.jobTargetRef.template}
  ScaledObject: {role: autoscaler}
  TriggerAuthentication: {}
  ClusterTriggerAuthentication: {clusterScoped: true}
autoscaling.k8s.io:
  VerticalPodAutoscaler: {role: autoscaler}
autoscaling.gke.io:
  MultidimPodAutoscaler: {role: autoscaler}
helm.toolkit.fluxcd.io:
  HelmRelease: {role: deployer}
kustomize.toolkit.fluxcd.io:
  Kustomization: {role: deployer}
helm.cattle.io:
  HelmChart: {role: deployer}
source.toolkit.fluxcd.io:
  GitRepository HelmRepository OCIRepository: {uncut: spec}
image.toolkit.fluxcd.io:
  ImageUpdateAutomation: {role: schedule, suspend: spec.suspend}
  ImagePolicy ImageRepository: {uncut: spec}

# Routes, and what configures them

gateway.networking.k8s.io:
  HTTPRoute GRPCRoute TLSRoute TCPRoute UDPRoute:
    role: route
    hosts: spec.hostnames.*
    gates: spec.rules.*.filters.*.externalAuth
    filters: spec.rules.*.filters.*.extensionRef
    needs:
    - {kind: Service, backend: true, at: spec.rules.*.backendRefs.* spec.rules.*.filters.*.requestMirror.backendRef}
    - {kind: Gateway, at: spec.parentRefs.*}
  Gateway ListenerSet: &listener
    role: listener
    hosts: spec.listeners.*.hostname
    tls: spec.listeners.*.tls
    tlsSecret: certificateRefs
    fixedAddresses: spec.addresses.*.value
    needs:
    - {kind: Secret, at: spec.listeners.*.tls.certificateRefs.*}
    - {kind: Gateway, at: spec.parentRef}
  GatewayClass: {clusterScoped: true}
  ReferenceGrant BackendTLSPolicy: {uncut: spec}
gateway.networking.x-k8s.io:
  XListenerSet: *listener
gateway.envoyproxy.io:
  SecurityPolicy: {gates: spec.apiKeyAuth spec.basicAuth spec.extAuth spec.jwt spec.oidc}
  BackendTrafficPolicy ClientTrafficPolicy HTTPRouteFilter: {}
gateway.nginx.org:
  ClientSettingsPolicy: {}
route.openshift.io:
  Route:
    role: route
    hosts: spec.host
    tls: spec.tls
    tlsSecret: externalCertificate
    # The router puts its own domain after a subdomain, whatever the namespace.
    fixedAddresses: spec.subdomain
    needs:
    - {kind: Service, backend: true, at: spec.to spec.alternateBackends.*}
    - {kind: Secret, at: spec.tls.externalCertificate}
projectcontour.io:
  HTTPProxy:
    role: route
    hosts: spec.virtualhost.fqdn
    tls: spec.virtualhost.tls
    tlsSecret: secretName
    gates: spec.virtualhost.authorization spec.virtualhost.jwtProviders spec.virtualhost.tls.clientValidation
    needs:
    - {kind: Service, backend: true, at: spec.routes.*.services.* spec.tcpproxy.services.*}
    - {kind: Secret, at: spec.virtualhost.tls.secretName}
traefik.io traefik.containo.us:
  IngressRoute IngressRouteTCP:
    role: route
    hostRules: spec.routes.*.match
    tls: spec.tls
    tlsSecret: secretName
    filters: spec.routes.*.middlewares.*
    needs:
    - {kind: Service, backend: true, at: spec.routes.*.services.*}
    - {kind: Secret, at: spec.tls.secretName}
  TraefikService:
    needs:
    - kind: Service
      backend: true
      at: >-
        spec.weighted.services.* spec.highestRandomWeight.services.* spec.mirroring spec.mirroring.mirrors.*
        spec.failover.service spec.failover.fallback
  Middleware: {gates: spec.basicAuth spec.digestAuth spec.forwardAuth, filters: spec.chain.middlewares.*}
  MiddlewareTCP ServersTransport: {uncut: spec}
  # One that is named default would replace the whole proxy's.
  TLSOption: {sharedIfNamed: default}
k8s.nginx.org:
  VirtualServer:
    role: route
    otherHosts: spec.host
    tls: spec.tls
    tlsSecret: secret
    filters: spec.policies.* spec.routes.*.policies.*
    needs:
    - {kind: Service, backend: true, at: spec.upstreams.*.service}
    - {kind: Secret, at: spec.tls.secret}
  # Its host has to be that of the VirtualServer which names it.
  VirtualServerRoute:
    needs: [{kind: Service, backend: true, at: spec.upstreams.*.service}]
  Policy: {gates: spec.apiKey spec.basicAuth spec.ingressMTLS spec.jwt spec.oidc}
apisix.apache.org:
  ApisixRoute:
    role: route
    otherHosts: spec.http.*.match.hosts.*
    gates: spec.http.*.authentication
    needs: [{kind: Service, backend: true, at: spec.http.*.backends.*.serviceName spec.stream.*.backend.serviceName}]
getambassador.io:
  Mapping: {role: route, otherHosts: spec.hostname spec.host, targets: spec.service}
configuration.konghq.com:
  KongPlugin: {}
cloud.google.com:
  BackendConfig: {gates: spec.iap}
networking.gke.io:
  ManagedCertificate: {role: certificate, domains: spec.domains.*}
  GCPBackendPolicy: {gates: spec.default.iap}
  FrontendConfig HealthCheckPolicy GCPGatewayPolicy: {}
externaldns.k8s.io:
  DNSEndpoint: {dnsNames: spec.endpoints.*.dnsName, uncut: spec}
cert-manager.io:
  Certificate:
    role: certificate
    domains: spec.dnsNames.* spec.commonName
    uncut: spec
    needs: [{kind: Issuer, at: spec.issuerRef}]
    makes: [{kind: Secret, at: spec.secretName}]
  Issuer: {uncut: spec}
  ClusterIssuer: {clusterScoped: true}

# Meshes and network policies

networking.istio.io:
  VirtualService:
    role: route
    hosts: spec.hosts.*
    gateways: spec.gateways.*
    exports: spec.hosts.*
    targets: &destinations >-
      spec.http.*.route.*.destination.host spec.http.*.mirror.host spec.http.*.mirrors.*.destination.host
      spec.tcp.*.route.*.destination.host spec.tls.*.route.*.destination.host
    needs:
    - {kind: Service, backend: true, at: *destinations}
    - {kind: Gateway, at: spec.gateways.*}
  # Its Secret is looked for beside the gateway's pods, so it is no need of the preview's.
  Gateway: {role: listener, otherHosts: spec.servers.*.hosts.*, tls: spec.servers.*.tls, tlsSecret: credentialName}
  DestinationRule: {exports: spec.host, uncut: spec}
  ServiceEntry: {exports: spec.hosts.*, endpoints: spec.endpoints.*.address, uncut: spec}
  Sidecar EnvoyFilter: {uncut: spec}
security.istio.io:
  AuthorizationPolicy: {gates: spec.provider spec.rules.*.from.*.source.requestPrincipals spec.rules.*.from.*.source.notRequestPrincipals, uncut: spec}
  PeerAuthentication RequestAuthentication: {uncut: spec}
telemetry.istio.io:
  Telemetry: {}
extensions.istio.io:
  WasmPlugin: {uncut: spec.url}
policy.linkerd.io:
  Server ServerAuthorization AuthorizationPolicy MeshTLSAuthentication NetworkAuthentication: {uncut: spec}
cilium.io:
  CiliumNetworkPolicy: {egress: spec.egress specs.*.egress, uncut: spec specs}
  CiliumClusterwideNetworkPolicy CiliumLoadBalancerIPPool: {clusterScoped: true}

# What fetches or pushes secrets

external-secrets.io:
  ExternalSecret:
    role: secretSource
    secretKeys: >-
      spec.data.*.remoteRef.key spec.dataFrom.*.extract.key spec.dataFrom.*.find.path spec.dataFrom.*.find.name.regexp
      spec.dataFrom.*.find.tags.* spec.dataFrom.*.key
    needs: [{kind: SecretStore, at: spec.secretStoreRef spec.data.*.sourceRef.storeRef spec.dataFrom.*.sourceRef.storeRef}]
    makes:
    - kind: Secret
      at: spec.target.name
      orOwnName: true
      keys: spec.data.*.secretKey
      templates: spec.target.template.data
      onlyTemplates: true
      moreKeys: spec.dataFrom.* spec.target.template.templateFrom.*
  PushSecret:
    role: secretSource
    secretKeys: spec.data.*.match.remoteRef.remoteKey
    needs: [{kind: SecretStore, at: spec.secretStoreRefs.*}]
  SecretStore: {role: secretSource, uncut: spec}
  ClusterSecretStore ClusterExternalSecret ClusterPushSecret: {clusterScoped: true}
generators.external-secrets.io:
  ClusterGenerator: {clusterScoped: true}
  "*": {role: secretSource, uncut: spec}
kubernetes-client.io:
  ExternalSecret:
    role: secretSource
    secretKeys: spec.data.*.key spec.dataFrom.*
    makes: [{kind: Secret, keys: spec.data.*.name, moreKeys: spec.dataFrom.*}]
bitnami.com:
  SealedSecret: {role: secretSource, makes: [{kind: Secret, keyMaps: spec.encryptedData, templates: spec.template.data}]}
secrets-store.csi.x-k8s.io:
  SecretProviderClass:
    role: secretSource
    secretKeys: spec.parameters.objects spec.parameters.secrets
    uncut: spec
    makes: [{kind: Secret, at: spec.secretObjects.*.secretName, keys: data.*.key}]
secrets.hashicorp.com:
  VaultStaticSecret VaultDynamicSecret HCPVaultSecretsApp VaultPKISecret:
    role: secretSource
    secretKeys: spec.path spec.appName spec.role
    makes: [{kind: Secret, at: spec.destination.name}]
  VaultAuth VaultConnection HCPAuth VaultAuthGlobal: {role: secretSource, uncut: spec}
ricoberger.de:
  VaultSecret: {role: secretSource, secretKeys: spec.path spec.paths.*, makes: [{kind: Secret, keys: spec.keys.*, templates: spec.templates, onlyTemplates: true}]}
secrets-manager.tuenti.io:
  SecretDefinition: {role: secretSource, secretKeys: spec.keysMap.*.path, makes: [{kind: Secret, at: spec.name, keyMaps: spec.keysMap}]}
onepassword.com:
  OnePasswordItem: {role: secretSource, secretKeys: spec.itemPath, makes: [{kind: Secret}]}
secrets.doppler.com:
  DopplerSecret: {role: secretSource, secretKeys: spec.config spec.tokenSecret.name, makes: [{kind: Secret, at: spec.managedSecret.name}]}
secrets.infisical.com:
  InfisicalSecret:
    role: secretSource
    secretKeys: spec.authentication.*.secretsScope.envSlug
    uncut: spec.hostAPI
    makes: [{kind: Secret, at: spec.managedSecretReference.secretName spec.managedKubeSecretReferences.*.secretName}]
  InfisicalDynamicSecret:
    role: secretSource
    secretKeys: spec.dynamicSecret.environmentSlug
    uncut: spec.hostAPI
    makes: [{kind: Secret, at: spec.managedSecretReference.secretName}]
  InfisicalPushSecret: {role: secretSource, secretKeys: spec.destination.environmentSlug, uncut: spec.hostAPI}
secret-sync.gke.io:
  SecretSync:
    role: secretSource
    needs: [{kind: SecretProviderClass, at: spec.secretProviderClassName}]
    makes: [{kind: Secret, keys: spec.secretObject.data.*.targetKey}]
spv.no:
  AzureKeyVaultSecret: {role: secretSource, secretKeys: spec.vault.object.name, makes: [{kind: Secret, at: spec.output.secret.name, keys: spec.output.secret.dataKey}]}
isindir.github.com:
  SopsSecret:
    role: secretSource
    secretKeys: spec.secretTemplates.*.name
    makes: [{kind: Secret, at: spec.secretTemplates.*.name, keyMaps: data stringData}]
aadpodidentity.k8s.io:
  AzureIdentity: {role: secretSource, secretKeys: spec.resourceID}
  AzureIdentityBinding: {role: secretSource}
secretgenerator.mittwald.de:
  StringSecret BasicAuth SSHKeyPair:
    makes: [{kind: Secret}]

# Databases and queues that an operator runs, and backups

postgresql.cnpg.io:
  Cluster:
    replicas: spec.instances
    shrinks: true
    needsMany: spec.minSyncReplicas spec.maxSyncReplicas spec.postgresql.synchronous
    resources: spec.resources
    storage: spec.storage.size spec.walStorage.size
    backups: spec.backup.barmanObjectStore.destinationPath
    outside: >-
      spec.backup spec.externalClusters spec.replica spec.bootstrap.recovery spec.bootstrap.pg_basebackup
      spec.bootstrap.initdb.import
    outsideItems: {at: spec.plugins.*, named: [barman, backrest, backup, klio, wal]}
    apiPods: cnpg.io/cluster
    answers: -rw:5432
    needs: [{kind: Secret, at: spec.bootstrap.*.secret spec.superuserSecret}]
    makes:
    - {kind: Service, suffixes: -rw -ro -r}
    - {kind: Secret, suffixes: -app -superuser -ca -server -replication}
  Pooler:
    apiPods: cnpg.io/poolerName
    makes: [{kind: Service}]
  Database Publication ImageCatalog: {}
  ScheduledBackup: {role: schedule, suspend: spec.suspend}
  Backup Subscription: {role: backup}
  ClusterImageCatalog: {clusterScoped: true}
barmancloud.cnpg.io:
  ObjectStore: {role: backup, backups: spec.configuration.destinationPath}
postgres-operator.crunchydata.com:
  PostgresCluster:
    replicas: spec.instances.*.replicas
    shrinks: true
    needsMany: spec.patroni.dynamicConfiguration.synchronous_mode spec.patroni.dynamicConfiguration.synchronous_mode_strict
    resources: spec.instances.*.resources
    claims: >-
      spec.instances.*.dataVolumeClaimSpec spec.instances.*.walVolumeClaimSpec
      spec.backups.pgbackrest.repos.*.volume.volumeClaimSpec
    backups: >-
      spec.backups.pgbackrest.repos.*.s3.bucket spec.backups.pgbackrest.repos.*.gcs.bucket
      spec.backups.pgbackrest.repos.*.azure.container
    outside: spec.backups spec.dataSource spec.standby
    apiPods: postgres-operator.crunchydata.com/cluster
    answers: -primary:5432
    makes:
    - {kind: Service, suffixes: -primary -replicas -ha -pods -pgbouncer}
    - {kind: Secret, suffixes: -pguser-* -cluster-cert -pgbouncer}
acid.zalan.do:
  postgresql:
    replicas: spec.numberOfInstances
    shrinks: true
    needsMany: spec.patroni.synchronous_mode spec.patroni.synchronous_mode_strict spec.patroni.synchronous_node_count
    resources: spec.resources
    storage: spec.volume.size
    outside: spec.clone spec.standby spec.streams spec.enableLogicalBackup spec.logicalBackupSchedule spec.logicalBackupRetention
    outsideItems: {at: spec.env.*, named: [wal, backup, clone_, standby_, aws_, azure_, google_]}
    apiPods: cluster-name
    answers: :5432
    makes:
    - {kind: Service}
    - {kind: Service, suffixes: -repl -pooler}
k8s.mariadb.com:
  MariaDB:
    replicas: spec.replicas
    shrinks: true
    needsMany: spec.galera spec.replication spec.maxScale spec.maxScaleRef spec.podDisruptionBudget
    resources: spec.resources
    storage: spec.storage.size
    outside: spec.bootstrapFrom spec.replication.replica.bootstrapFrom
    apiPods: app.kubernetes.io/instance
    answers: :3306
    makes:
    - {kind: Service}
    - {kind: Service, suffixes: -primary -secondary -internal}
    - {kind: Secret, at: spec.rootPasswordSecretKeyRef.name spec.passwordSecretKeyRef.name, suffixes: -root -password}
  Database User Grant:
    partOf: {kind: MariaDB, at: spec.mariaDbRef}
    uncut: spec.host
  Connection:
    partOf: {kind: MariaDB, at: spec.mariaDbRef}
    makes: [{kind: Secret, at: spec.secretName, orOwnName: true}]
  Backup PhysicalBackup Restore: {role: backup}
mongodbcommunity.mongodb.com:
  MongoDBCommunity:
    replicas: spec.members
    shrinks: true
    needsMany: spec.arbiters spec.memberConfig spec.replicaSetHorizons
    outside: spec.users.*.connectionStringSecretNamespace
    apiPods: app=NAME-svc
    answers: -svc:27017
    makes:
    - {kind: Service, suffixes: -svc}
    - {kind: Secret, at: spec.users.*.connectionStringSecretName, suffixes: -*}
dragonflydb.io:
  Dragonfly:
    replicas: spec.replicas
    shrinks: true
    resources: spec.resources
    outside: spec.snapshot
    makes: [{kind: Service}]
redis.redis.opstreelabs.in:
  Redis:
    resources: spec.kubernetesConfig.resources
    makes:
    - {kind: Service}
    - {kind: Service, suffixes: -headless}
rabbitmq.com:
  RabbitmqCluster:
    replicas: spec.replicas
    shrinks: true
    resources: spec.resources
    storage: spec.persistence.storage
    apiPods: app.kubernetes.io/name
    makes:
    - {kind: Service}
    - {kind: Service, suffixes: -nodes}
    - {kind: Secret, suffixes: -default-user}
  Binding Exchange Permission Policy Queue Vhost:
    partOf: {kind: RabbitmqCluster, at: spec.rabbitmqClusterReference}
  User:
    partOf: {kind: RabbitmqCluster, at: spec.rabbitmqClusterReference}
    makes: [{kind: Secret, suffixes: -user-credentials}]
kafka.strimzi.io:
  Kafka:
    otherHosts: spec.kafka.listeners.*.configuration.bootstrap.host spec.kafka.listeners.*.configuration.brokers.*.host
    outside: spec.kafka.tieredStorage
    apiPods: strimzi.io/cluster
    makes:
    - {kind: Service, suffixes: -kafka-bootstrap -kafka-brokers}
    - {kind: Secret, suffixes: -cluster-ca-cert -clients-ca-cert}
  KafkaNodePool: {replicas: spec.replicas, resources: spec.resources}
  KafkaTopic: {}
  KafkaUser:
    makes: [{kind: Secret}]
access.strimzi.io:
  KafkaAccess:
    partOf: {kind: Kafka, at: spec.kafka}
    makes: [{kind: Secret, at: spec.secretName, orOwnName: true}]
elasticsearch.k8s.elastic.co:
  Elasticsearch:
    replicas: spec.nodeSets.*.count
    shrinks: true
    claims: spec.nodeSets.*.volumeClaimTemplates.*.spec
    outside: spec.remoteClusters spec.monitoring
    makes:
    - {kind: Service, suffixes: -es-*}
    - {kind: Secret, suffixes: -es-*}
kibana.k8s.elastic.co:
  Kibana:
    replicas: spec.count
    shrinks: true
    outside: spec.monitoring
    partOf: {kind: Elasticsearch, at: spec.elasticsearchRef}
    makes: [{kind: Service, suffixes: -kb-http}]
objectbucket.io:
  # With generateBucketName, the claim gets a new bucket.
  ObjectBucketClaim:
    sharedIf: spec.bucketName spec.objectBucketName
    makes: [{kind: Secret}, {kind: ConfigMap}]
velero.io:
  Schedule: {role: schedule, suspend: spec.paused}
  Backup Restore: {role: backup}
snapscheduler.backube:
  SnapshotSchedule: {role: schedule, suspend: spec.disabled}
volsync.backube:
  ReplicationSource: {role: schedule, suspend: spec.paused, backups: spec.restic.repository spec.rclone.rcloneDestPath}
  ReplicationDestination: {role: backup}
k8up.io:
  Schedule: {role: trigger, backups: spec.backend.s3.bucket spec.backend.gcs.bucket spec.backend.azure.container}
  Backup Restore Prune: {role: backup}

# Monitoring

monitoring.coreos.com:
  PrometheusRule: {role: alerts, uncut: spec}
  ServiceMonitor PodMonitor: {uncut: spec}
  AlertmanagerConfig Probe ScrapeConfig: {role: shared, uncut: spec}
monitoring.rhobs:
  ServiceMonitor PodMonitor: {uncut: spec}
monitoring.googleapis.com:
  Rules: {role: alerts, uncut: spec}
  PodMonitoring: {uncut: spec}
operator.victoriametrics.com:
  VMRule: {role: alerts, uncut: spec}
  VMServiceScrape VMPodScrape: {uncut: spec}
opentelemetry.io:
  Instrumentation: {}
grafana.integreatly.org:
  # They have one uid in a Grafana, so to delete a copy would delete production's.
  GrafanaDashboard GrafanaDatasource GrafanaFolder GrafanaAlertRuleGroup GrafanaContactPoint: {role: shared, uncut: spec}

# Cloud resources

elbv2.k8s.aws:
  TargetGroupBinding: {role: cloud}
  IngressClassParams: {clusterScoped: true}
eks.amazonaws.com:
  TargetGroupBinding: {role: cloud}
aga.k8s.aws:
  GlobalAccelerator: {role: cloud}
infra.contrib.fluxcd.io:
  Terraform: {role: cloud}
pulumi.com:
  Stack: {role: cloud}
azure.microsoft.com atlas.mongodb.com aiven.io databases.digitalocean.com app.terraform.io *.cnrm.cloud.google.com *.services.k8s.aws:
  "*": {role: cloud}
"*.azure.com":
  "*":
    role: cloud
    makes: [{kind: Secret, at: spec.operatorSpec.secrets.*.name spec.operatorSpec.secretExpressions.*.name}]
# These are AKS's add-ons, not Azure Service Operator's groups.
"*.kubernetes.azure.com *.acn.azure.com *.karpenter.azure.com *.clusterconfig.azure.com":
  "*": {unknown: true}
"*.upbound.io *.crossplane.io":
  "*":
    role: cloud
    makes: [{kind: Secret, at: spec.writeConnectionSecretToRef.name}]

# Other cluster-scoped kinds

# Crossplane's own groups configure Crossplane. Only its providers' manage something outside.
apiextensions.crossplane.io pkg.crossplane.io ops.crossplane.io secrets.crossplane.io constraints.gatekeeper.sh:
  "*": {clusterScoped: true}
snapshot.storage.k8s.io:
  VolumeSnapshotClass VolumeSnapshotContent: {clusterScoped: true}
security.openshift.io:
  SecurityContextConstraints: {clusterScoped: true}
project.openshift.io:
  Project: {clusterScoped: true}
karpenter.sh:
  NodePool: {clusterScoped: true}
karpenter.k8s.aws:
  EC2NodeClass: {clusterScoped: true}
karpenter.azure.com:
  AKSNodeClass: {clusterScoped: true}
trust.cert-manager.io:
  Bundle: {clusterScoped: true}
templates.gatekeeper.sh:
  ConstraintTemplate: {clusterScoped: true}
kyverno.io:
  ClusterPolicy: {clusterScoped: true}
