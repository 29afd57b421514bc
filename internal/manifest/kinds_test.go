package manifest_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// kindRow is a spec, and all that is read from it, for each of some kinds. The resource's name is x.
type kindRow struct{ kinds, spec, want string }

func wantKinds(t *testing.T, role manifest.Role, rows []kindRow) {
	for _, row := range rows {
		for key := range strings.FieldsSeq(row.kinds) {
			t.Run(key, func(t *testing.T) {
				group, name, _ := strings.Cut(key, "/")
				version := strings.TrimPrefix(group+"/v1", "/")
				resource := object(t, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: x}, spec: {%s}}", version, name, row.spec))
				if got := manifest.KindOf(manifest.Identify(resource)).Role; got != role {
					t.Errorf("the role is %q, want %q", got, role)
				}
				if got := allThatIsRead(resource); got != strings.Join(strings.Fields(row.want), " ") {
					t.Errorf("got  %s\nwant %s", got, row.want)
				}
			})
		}
	}
}

// allThatIsRead goes through Kind's fields in order. It shows a scalar by its value, and a mapping by its path.
func allThatIsRead(resource manifest.Object) string {
	var facts []string
	kind := reflect.ValueOf(*manifest.KindOf(manifest.Identify(resource)))
	for field, value := range kind.Fields() {
		switch value := value.Interface().(type) {
		case bool:
			if value {
				facts = append(facts, field.Name)
			}
		case string:
			if value != "" && field.Name != "APIPods" {
				facts = append(facts, field.Name+"="+value)
			}
		case manifest.Patterns:
			// The API server itself judges the first, in the end-to-end tests. The tests of preview have the others.
			if field.Name != "Immutable" && field.Name != "Uncut" && field.Name != "Targets" {
				facts = appendFields(facts, field.Name, manifest.Find(resource, value))
			}
		}
	}
	for _, reference := range manifest.References(resource) {
		verb := "needs "
		if reference.Backend {
			verb = "backend "
		}
		facts = append(facts, verb+reference.String())
	}
	for _, product := range manifest.Products(resource)[1:] {
		facts = append(facts, "makes "+product.String())
	}
	return strings.Join(facts, " ")
}

func appendFields(facts []string, name string, fields []manifest.Field) []string {
	var shown []string
	for _, field := range fields {
		if manifest.Map(field.Value) != nil {
			shown = append(shown, field.Path.String())
		} else {
			shown = append(shown, fmt.Sprint(field.Value))
		}
	}
	if len(shown) == 0 {
		return facts
	}
	return append(facts, name+"="+strings.Join(shown, ","))
}

func TestKindsThatRunPods(t *testing.T) {
	const pods = "replicas: 3, selector: {}, template: {spec: {serviceAccountName: a}}"
	wantKinds(t, manifest.NoRole, []kindRow{
		{"/Pod", "serviceAccountName: a", "IsPod needs ServiceAccount/a"},
		{"/ReplicationController", pods, "Pods=spec.template PlainSelector=spec.selector Replicas=3 needs ServiceAccount/a"},
		{"apps.openshift.io/DeploymentConfig", pods, "Pods=spec.template PlainSelector=spec.selector Replicas=3 Shrinks needs ServiceAccount/a"},
		{"apps/Deployment argoproj.io/Rollout", pods, "Pods=spec.template Selector=spec.selector Replicas=3 Shrinks needs ServiceAccount/a"},
		{"apps/ReplicaSet", pods, "Pods=spec.template Selector=spec.selector Replicas=3 needs ServiceAccount/a"},
		{
			"apps/StatefulSet", pods + ", volumeClaimTemplates: [{spec: {}}]",
			"Pods=spec.template Selector=spec.selector Replicas=3 Claims=spec.volumeClaimTemplates[0].spec needs ServiceAccount/a",
		},
		{"serving.knative.dev/Service", "template: {}", "Pods=spec.template makes Service/x"},
	})
	wantKinds(t, manifest.NodeAgent, []kindRow{{"apps/DaemonSet", "selector: {}, template: {}", "Pods=spec.template Selector=spec.selector"}})
	wantKinds(t, manifest.Autoscaler, []kindRow{
		{kinds: "autoscaling/HorizontalPodAutoscaler autoscaling.k8s.io/VerticalPodAutoscaler keda.sh/ScaledObject autoscaling.gke.io/MultidimPodAutoscaler"},
	})
	wantKinds(t, manifest.DisruptionBudget, []kindRow{{"policy/PodDisruptionBudget", "selector: {}", "Selector=spec.selector"}})
}

func TestKindsThatStartByThemselves(t *testing.T) {
	wantKinds(t, manifest.Task, []kindRow{
		{"batch/Job", "parallelism: 2, selector: {}, template: {}", "Pods=spec.template Selectors=spec.selector Replicas=2"},
		{kinds: "argoproj.io/Workflow tekton.dev/PipelineRun tekton.dev/TaskRun"},
	})
	wantKinds(t, manifest.Schedule, []kindRow{
		{"batch/CronJob", "suspend: false, jobTemplate: {spec: {template: {}}}", "Pods=spec.jobTemplate.spec.template Suspend=false"},
		{"argoproj.io/CronWorkflow postgresql.cnpg.io/ScheduledBackup image.toolkit.fluxcd.io/ImageUpdateAutomation", "suspend: false", "Suspend=false"},
		{"velero.io/Schedule", "paused: false", "Suspend=false"},
		{"snapscheduler.backube/SnapshotSchedule", "disabled: false", "Suspend=false"},
		{"volsync.backube/ReplicationSource", "paused: false, restic: {repository: a}, rclone: {rcloneDestPath: b}", "Suspend=false Backups=a,b"},
	})
	wantKinds(t, manifest.Trigger, []kindRow{
		{"keda.sh/ScaledJob", "jobTargetRef: {template: {}}", "Pods=spec.jobTargetRef.template"},
		{"k8up.io/Schedule", "backend: {s3: {bucket: a}, gcs: {bucket: b}, azure: {container: c}}", "Backups=a,b,c"},
	})
	wantKinds(t, manifest.Alerts, []kindRow{{kinds: "monitoring.coreos.com/PrometheusRule operator.victoriametrics.com/VMRule monitoring.googleapis.com/Rules"}})
	wantKinds(t, manifest.Deployer, []kindRow{
		{kinds: "argoproj.io/Application argoproj.io/ApplicationSet helm.toolkit.fluxcd.io/HelmRelease kustomize.toolkit.fluxcd.io/Kustomization helm.cattle.io/HelmChart"},
	})
}

func TestKindsThatTakeRequests(t *testing.T) {
	wantKinds(t, manifest.Route, []kindRow{
		{
			"networking.k8s.io/Ingress",
			"defaultBackend: {service: {name: a}}, rules: [{host: a.test, http: {paths: [{backend: {service: {name: b}}}]}}], tls: [{hosts: [b.test], secretName: c}]",
			"Hosts=a.test TLSHosts=b.test TLS=spec.tls[0] TLSSecret=secretName backend Service/a backend Service/b needs Secret/c",
		},
		{"extensions/Ingress", "backend: {serviceName: a}, rules: [{http: {paths: [{backend: {serviceName: b}}]}}]", "TLSSecret=secretName backend Service/a backend Service/b"},
		{
			"gateway.networking.k8s.io/HTTPRoute gateway.networking.k8s.io/GRPCRoute",
			"hostnames: [a.test], parentRefs: [{name: c}], rules: [{backendRefs: [{name: a}], filters: [{requestMirror: {backendRef: {name: b}}}]}]",
			"Hosts=a.test backend Service/a backend Service/b needs Gateway/c",
		},
		{
			"gateway.networking.k8s.io/TLSRoute gateway.networking.k8s.io/TCPRoute gateway.networking.k8s.io/UDPRoute",
			"parentRefs: [{name: b}], rules: [{backendRefs: [{name: a}]}]", "backend Service/a needs Gateway/b",
		},
		{
			"route.openshift.io/Route", "host: a.test, to: {kind: Service, name: a}, alternateBackends: [{name: b}], tls: {externalCertificate: {name: c}}",
			"Hosts=a.test TLS=spec.tls TLSSecret=externalCertificate backend Service/a backend Service/b needs Secret/c",
		},
		{
			"projectcontour.io/HTTPProxy", "virtualhost: {fqdn: a.test, tls: {secretName: c}}, routes: [{services: [{name: a}]}], tcpproxy: {services: [{name: b}]}",
			"Hosts=a.test TLS=spec.virtualhost.tls TLSSecret=secretName backend Service/a backend Service/b needs Secret/c",
		},
		{
			"traefik.io/IngressRoute traefik.containo.us/IngressRoute traefik.io/IngressRouteTCP traefik.containo.us/IngressRouteTCP",
			"routes: [{match: Host(`a.test`), services: [{name: a}]}], tls: {secretName: b}",
			"HostRules=Host(`a.test`) TLS=spec.tls TLSSecret=secretName backend Service/a needs Secret/b",
		},
		{
			"networking.istio.io/VirtualService",
			`hosts: [a.test], gateways: [e], http: [{route: [{destination: {host: a}}], mirror: {host: b}}],
			tcp: [{route: [{destination: {host: c}}]}], tls: [{route: [{destination: {host: d}}]}]`,
			"Hosts=a.test Gateways=e Exports=a.test backend Service/a backend Service/b backend Service/c backend Service/d needs Gateway/e",
		},
		{
			"k8s.nginx.org/VirtualServer", "host: a.test, upstreams: [{name: up, service: a}], tls: {secret: b}",
			"OtherHosts=a.test TLS=spec.tls TLSSecret=secret backend Service/a needs Secret/b",
		},
		{"apisix.apache.org/ApisixRoute", "http: [{match: {hosts: [a.test]}, backends: [{serviceName: a}]}]", "OtherHosts=a.test backend Service/a"},
		{"getambassador.io/Mapping", "hostname: a.test, host: b.test", "OtherHosts=a.test,b.test"},
		{"serving.knative.dev/DomainMapping", "", "OtherHosts=x"},
	})
	wantKinds(t, manifest.Listener, []kindRow{
		{
			"gateway.networking.k8s.io/Gateway", "addresses: [{value: 192.0.2.1}], listeners: [{hostname: a.test, tls: {certificateRefs: [{name: a}]}}]",
			"Hosts=a.test TLS=spec.listeners[0].tls TLSSecret=certificateRefs FixedAddresses=192.0.2.1 needs Secret/a",
		},
		{
			"gateway.networking.k8s.io/ListenerSet gateway.networking.x-k8s.io/XListenerSet", "parentRef: {name: a}, listeners: [{hostname: a.test}]",
			"Hosts=a.test TLSSecret=certificateRefs needs Gateway/a",
		},
		{"networking.istio.io/Gateway", "servers: [{hosts: [a.test], tls: {credentialName: a}}]", "OtherHosts=a.test TLS=spec.servers[0].tls TLSSecret=credentialName"},
	})
	wantKinds(t, manifest.Certificate, []kindRow{
		{"cert-manager.io/Certificate", "dnsNames: [a.test], commonName: b.test, issuerRef: {name: a}, secretName: b", "Domains=a.test,b.test needs Issuer/a makes Secret/b"},
		{"networking.gke.io/ManagedCertificate", "domains: [a.test]", "Domains=a.test"},
	})
	wantKinds(t, manifest.NoRole, []kindRow{
		{
			"/Service", "selector: {}, loadBalancerIP: a, externalIPs: [b], clusterIP: c, clusterIPs: [d], ports: [{nodePort: 1}], healthCheckNodePort: 2",
			"PlainSelector=spec.selector FixedAddresses=a,b,c,d,1,2",
		},
		{"externaldns.k8s.io/DNSEndpoint", "endpoints: [{dnsName: a.test}]", "DNSNames=a.test"},
		{"networking.k8s.io/NetworkPolicy", "podSelector: {}", "Selector=spec.podSelector"},
	})
}

func TestKindsThatFetchSecrets(t *testing.T) {
	wantKinds(t, manifest.SecretSource, []kindRow{
		{
			"external-secrets.io/ExternalSecret",
			`secretStoreRef: {name: s}, target: {name: made}, data: [{remoteRef: {key: a}, sourceRef: {storeRef: {kind: ClusterSecretStore, name: t}}}],
			dataFrom: [{extract: {key: b}, sourceRef: {storeRef: {name: u}}}, {find: {path: c, name: {regexp: d}, tags: {team: e}}}, {key: f}]`,
			"SecretKeys=a,b,c,d,e,f needs SecretStore/s needs ClusterSecretStore/t needs SecretStore/u makes Secret/made",
		},
		{"external-secrets.io/ExternalSecret bitnami.com/SealedSecret", "", "makes Secret/x"},
		{"external-secrets.io/PushSecret", "secretStoreRefs: [{name: s}], data: [{match: {remoteRef: {remoteKey: a}}}]", "SecretKeys=a needs SecretStore/s"},
		{"kubernetes-client.io/ExternalSecret", "data: [{key: a}], dataFrom: [b]", "SecretKeys=a,b makes Secret/x"},
		{"secrets-store.csi.x-k8s.io/SecretProviderClass", "parameters: {objects: a, secrets: b}, secretObjects: [{secretName: made}]", "SecretKeys=a,b makes Secret/made"},
		{"secret-sync.gke.io/SecretSync", "secretProviderClassName: a", "needs SecretProviderClass/a makes Secret/x"},
		{"secrets.hashicorp.com/VaultStaticSecret secrets.hashicorp.com/VaultDynamicSecret", "path: a, destination: {name: made}", "SecretKeys=a makes Secret/made"},
		{"secrets.hashicorp.com/HCPVaultSecretsApp", "appName: a, destination: {name: made}", "SecretKeys=a makes Secret/made"},
		{"secrets.hashicorp.com/VaultPKISecret", "role: a, destination: {name: made}", "SecretKeys=a makes Secret/made"},
		{"ricoberger.de/VaultSecret", "path: a, paths: [b]", "SecretKeys=a,b makes Secret/x"},
		{"secrets-manager.tuenti.io/SecretDefinition", "name: made, keysMap: {password: {path: a}}", "SecretKeys=a makes Secret/made"},
		{"onepassword.com/OnePasswordItem", "itemPath: a", "SecretKeys=a makes Secret/x"},
		{"secrets.doppler.com/DopplerSecret", "config: a, tokenSecret: {name: b}, managedSecret: {name: made}", "SecretKeys=a,b makes Secret/made"},
		{
			"secrets.infisical.com/InfisicalSecret",
			"authentication: {universalAuth: {secretsScope: {envSlug: a}}}, managedSecretReference: {secretName: b}, managedKubeSecretReferences: [{secretName: c}]",
			"SecretKeys=a makes Secret/b makes Secret/c",
		},
		{"secrets.infisical.com/InfisicalDynamicSecret", "dynamicSecret: {environmentSlug: a}, managedSecretReference: {secretName: made}", "SecretKeys=a makes Secret/made"},
		{"secrets.infisical.com/InfisicalPushSecret", "destination: {environmentSlug: a}", "SecretKeys=a"},
		{"spv.no/AzureKeyVaultSecret", "vault: {object: {name: a}}, output: {secret: {name: made}}", "SecretKeys=a makes Secret/made"},
		{"isindir.github.com/SopsSecret", "secretTemplates: [{name: a}]", "SecretKeys=a makes Secret/a"},
		{"aadpodidentity.k8s.io/AzureIdentity", "resourceID: a", "SecretKeys=a"},
		{kinds: `external-secrets.io/SecretStore generators.external-secrets.io/ECRAuthorizationToken aadpodidentity.k8s.io/AzureIdentityBinding
			secrets.hashicorp.com/VaultAuth secrets.hashicorp.com/VaultAuthGlobal secrets.hashicorp.com/VaultConnection secrets.hashicorp.com/HCPAuth`},
	})
}

func TestKindsThatAnOperatorRuns(t *testing.T) {
	wantKinds(t, manifest.NoRole, []kindRow{
		{
			"postgresql.cnpg.io/Cluster",
			`instances: 3, resources: {}, storage: {size: 1Gi}, walStorage: {size: 2Gi}, backup: {barmanObjectStore: {destinationPath: a}},
			bootstrap: {initdb: {secret: {name: b}}}, superuserSecret: {name: c}`,
			`Replicas=3 Shrinks Resources=spec.resources Storage=1Gi,2Gi Answers=-rw:5432 Backups=a Outside=spec.backup needs Secret/b needs Secret/c makes Service/x-rw makes Service/x-ro makes Service/x-r
			makes Secret/x-app makes Secret/x-superuser makes Secret/x-ca makes Secret/x-server makes Secret/x-replication`,
		},
		{"postgresql.cnpg.io/Pooler", "", "makes Service/x"},
		{
			"postgres-operator.crunchydata.com/PostgresCluster",
			`instances: [{replicas: 2, resources: {}, dataVolumeClaimSpec: {}, walVolumeClaimSpec: {}}],
			backups: {pgbackrest: {repos: [{volume: {volumeClaimSpec: {}}}, {s3: {bucket: a}}, {gcs: {bucket: b}}, {azure: {container: c}}]}}`,
			`Replicas=2 Shrinks Resources=spec.instances[0].resources
			Claims=spec.instances[0].dataVolumeClaimSpec,spec.instances[0].walVolumeClaimSpec,spec.backups.pgbackrest.repos[0].volume.volumeClaimSpec
			Answers=-primary:5432 Backups=a,b,c
			Outside=spec.backups makes Service/x-primary makes Service/x-replicas makes Service/x-ha makes Service/x-pods makes Service/x-pgbouncer
			makes Secret/x-pguser-* makes Secret/x-cluster-cert makes Secret/x-pgbouncer`,
		},
		{
			"acid.zalan.do/postgresql", "numberOfInstances: 2, resources: {}, volume: {size: 1Gi}",
			"Replicas=2 Shrinks Resources=spec.resources Storage=1Gi Answers=:5432 makes Service/x makes Service/x-repl makes Service/x-pooler",
		},
		{
			"k8s.mariadb.com/MariaDB", "replicas: 3, resources: {}, storage: {size: 1Gi}, rootPasswordSecretKeyRef: {name: a}, passwordSecretKeyRef: {name: b}",
			`Replicas=3 Shrinks Resources=spec.resources Storage=1Gi Answers=:3306 makes Service/x makes Service/x-primary makes Service/x-secondary makes Service/x-internal
			makes Secret/a makes Secret/b makes Secret/x-root makes Secret/x-password`,
		},
		{
			"rabbitmq.com/RabbitmqCluster", "replicas: 3, resources: {}, persistence: {storage: 1Gi}",
			"Replicas=3 Shrinks Resources=spec.resources Storage=1Gi makes Service/x makes Service/x-nodes makes Secret/x-default-user",
		},
		{"kafka.strimzi.io/Kafka", "", "makes Service/x-kafka-bootstrap makes Service/x-kafka-brokers makes Secret/x-cluster-ca-cert makes Secret/x-clients-ca-cert"},
		{
			"kafka.strimzi.io/KafkaUser secretgenerator.mittwald.de/StringSecret secretgenerator.mittwald.de/BasicAuth secretgenerator.mittwald.de/SSHKeyPair",
			"", "makes Secret/x",
		},
		{
			"elasticsearch.k8s.elastic.co/Elasticsearch", "nodeSets: [{count: 3, volumeClaimTemplates: [{spec: {}}]}]",
			"Replicas=3 Shrinks Claims=spec.nodeSets[0].volumeClaimTemplates[0].spec makes Service/x-es-* makes Secret/x-es-*",
		},
		{"kibana.k8s.elastic.co/Kibana", "count: 2", "Replicas=2 Shrinks makes Service/x-kb-http"},
		{"objectbucket.io/ObjectBucketClaim", "", "makes Secret/x makes ConfigMap/x"},
	})
}

func TestKindsThatActOutsideTheirNamespace(t *testing.T) {
	wantKinds(t, manifest.Backup, []kindRow{
		{"barmancloud.cnpg.io/ObjectStore", "configuration: {destinationPath: a}", "Backups=a"},
		{kinds: "postgresql.cnpg.io/Backup postgresql.cnpg.io/Subscription k8s.mariadb.com/Restore velero.io/Restore volsync.backube/ReplicationDestination"},
	})
	wantKinds(t, manifest.Shared, []kindRow{{kinds: "grafana.integreatly.org/GrafanaDashboard monitoring.coreos.com/AlertmanagerConfig argoproj.io/AppProject"}})
	wantKinds(t, manifest.Endpoints, []kindRow{{kinds: "/Endpoints discovery.k8s.io/EndpointSlice"}})
}

func TestCloudResources(t *testing.T) {
	wantKinds(t, manifest.Cloud, []kindRow{
		{kinds: `sql.cnrm.cloud.google.com/SQLInstance core.cnrm.cloud.google.com/ConfigConnectorContext rds.services.k8s.aws/DBInstance services.k8s.aws/AdoptedResource
			azure.microsoft.com/RedisCache atlas.mongodb.com/AtlasDeployment aiven.io/PostgreSQL databases.digitalocean.com/DatabaseCluster
			elbv2.k8s.aws/TargetGroupBinding eks.amazonaws.com/TargetGroupBinding aga.k8s.aws/GlobalAccelerator
			infra.contrib.fluxcd.io/Terraform app.terraform.io/Workspace app.terraform.io/Module pulumi.com/Stack`},
		{
			"cache.azure.com/Redis", "operatorSpec: {secrets: {primaryKey: {name: a}}, secretExpressions: [{name: b}]}",
			"makes Secret/a makes Secret/b",
		},
		{
			"rds.aws.upbound.io/Instance rds.aws.m.upbound.io/Instance database.aws.crossplane.io/RDSInstance kubernetes.m.crossplane.io/Object",
			"writeConnectionSecretToRef: {name: a}", "makes Secret/a",
		},
	})
}

func TestGroupsThatOnlyLookLikeACloudsAreUnknown(t *testing.T) {
	wantKinds(t, manifest.NoRole, []kindRow{{
		kinds: `approuting.kubernetes.azure.com/NginxIngressController acn.azure.com/ContainerNetworkLog karpenter.azure.com/Other clusterconfig.azure.com/GitConfig
			vpcresources.k8s.aws/SecurityGroupPolicy cloudsql.cloud.google.com/AuthProxyWorkload notazure.com/Redis example.test/Deployment`,
		want: "Unknown",
	}})
}

func TestClusterScopedCustomKinds(t *testing.T) {
	wantKinds(t, manifest.NoRole, []kindRow{{
		kinds: `gateway.networking.k8s.io/GatewayClass snapshot.storage.k8s.io/VolumeSnapshotClass snapshot.storage.k8s.io/VolumeSnapshotContent
			security.openshift.io/SecurityContextConstraints project.openshift.io/Project cilium.io/CiliumClusterwideNetworkPolicy cilium.io/CiliumLoadBalancerIPPool
			karpenter.sh/NodePool karpenter.k8s.aws/EC2NodeClass karpenter.azure.com/AKSNodeClass trust.cert-manager.io/Bundle cert-manager.io/ClusterIssuer
			templates.gatekeeper.sh/ConstraintTemplate constraints.gatekeeper.sh/K8sRequiredLabels kyverno.io/ClusterPolicy policy/PodSecurityPolicy
			external-secrets.io/ClusterSecretStore external-secrets.io/ClusterExternalSecret external-secrets.io/ClusterPushSecret
			generators.external-secrets.io/ClusterGenerator keda.sh/ClusterTriggerAuthentication argoproj.io/ClusterWorkflowTemplate argoproj.io/ClusterAnalysisTemplate
			postgresql.cnpg.io/ClusterImageCatalog elbv2.k8s.aws/IngressClassParams
			apiextensions.crossplane.io/Composition pkg.crossplane.io/Provider ops.crossplane.io/Operation secrets.crossplane.io/StoreConfig`,
		want: "ClusterScoped",
	}})
}

func TestOtherKindsAreKnown(t *testing.T) {
	wantKinds(t, manifest.NoRole, []kindRow{
		{"/PersistentVolumeClaim", "", "Claims=spec"},
		{kinds: `/ConfigMap /Secret /ServiceAccount /PersistentVolume /Namespace /Event /LimitRange /ResourceQuota storage.k8s.io/StorageClass storage.k8s.io/CSIDriver
			scheduling.k8s.io/PriorityClass node.k8s.io/RuntimeClass networking.k8s.io/IngressClass networking.k8s.io/IPAddress
			coordination.k8s.io/LeaseCandidate apiextensions.k8s.io/CustomResourceDefinition
			admissionregistration.k8s.io/MutatingWebhookConfiguration admissionregistration.k8s.io/ValidatingWebhookConfiguration
			monitoring.coreos.com/ServiceMonitor monitoring.coreos.com/PodMonitor monitoring.googleapis.com/PodMonitoring
			networking.istio.io/DestinationRule networking.istio.io/ServiceEntry networking.istio.io/Sidecar networking.istio.io/EnvoyFilter telemetry.istio.io/Telemetry
			security.istio.io/AuthorizationPolicy security.istio.io/PeerAuthentication security.istio.io/RequestAuthentication
			gateway.networking.k8s.io/ReferenceGrant gateway.networking.k8s.io/BackendTLSPolicy traefik.io/Middleware traefik.containo.us/Middleware traefik.io/ServersTransport
			cilium.io/CiliumNetworkPolicy cloud.google.com/BackendConfig networking.gke.io/FrontendConfig networking.gke.io/HealthCheckPolicy networking.gke.io/GCPBackendPolicy
			cert-manager.io/Issuer argoproj.io/AnalysisTemplate argoproj.io/WorkflowTemplate keda.sh/TriggerAuthentication
			source.toolkit.fluxcd.io/GitRepository source.toolkit.fluxcd.io/HelmRepository image.toolkit.fluxcd.io/ImagePolicy image.toolkit.fluxcd.io/ImageRepository`},
	})
}

func TestKindsWithNoSpec(t *testing.T) {
	for text, want := range map[string]string{
		"{apiVersion: v1, kind: ConfigMap, data: {a: plain}, binaryData: {b: YQ==}}": "Base64=YQ== Frozen=data,binaryData",
		"{apiVersion: v1, kind: Secret, stringData: {a: plain}, data: {b: YQ==}}":    "Base64=YQ== Frozen=data,stringData",
		"{apiVersion: v1, kind: ServiceAccount, imagePullSecrets: [{name: a}]}":      "needs Secret/a",
	} {
		if got := allThatIsRead(object(t, text)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestKindsWhoseNamesAreNoDomains(t *testing.T) {
	for key := range strings.FieldsSeq(`rbac.authorization.k8s.io/Role rbac.authorization.k8s.io/ClusterRole rbac.authorization.k8s.io/RoleBinding
		rbac.authorization.k8s.io/ClusterRoleBinding apiregistration.k8s.io/APIService certificates.k8s.io/CertificateSigningRequest user.openshift.io/Group
		authorization.openshift.io/Role networking.k8s.io/IPAddress storage.k8s.io/CSIDriver coordination.k8s.io/LeaseCandidate policy/PodDisruptionBudget`) {
		group, name, _ := strings.Cut(key, "/")
		if got := manifest.KindOf(manifest.ID{APIVersion: group + "/v1", Kind: name}).Name; got != manifest.PathSegment {
			t.Errorf("%s has names of form %d", key, got)
		}
	}
}
