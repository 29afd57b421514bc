package manifest

// Kind says where the resources of one kind keep what a preview has to know. The zero Kind is one that we do not know.
type Kind struct {
	// Name is the form that metadata.name must have.
	Name Form
	// Base64 are the fields that hold encoded content.
	Base64 Patterns

	// Pods are the pod templates: each has metadata and a pod's spec. IsPod is true where the resource itself is one.
	Pods  Patterns
	IsPod bool
	// Selector picks pods as a label selector does, and PlainSelector as a mapping of labels.
	Selector, PlainSelector Patterns
	// Labels are other mappings of labels that the API server checks.
	Labels Patterns

	// Hosts are the names whose requests it takes. TLSHosts are those that its certificate is for.
	Hosts, TLSHosts Patterns
	// HostRules are expressions in Traefik's syntax, such as Host(`shop.example.com`).
	HostRules Patterns
	// Gateways, where set, must name one other than "mesh" for the hosts to be public.
	Gateways Patterns

	// Immutable are the fields that cannot change on a live resource, apart from those in Mutable.
	Immutable, Mutable Patterns
	// Frozen are immutable too once the resource has immutable: true.
	Frozen Patterns
}

// KindOf is the table of kinds. To add a kind, add a case.
func KindOf(id ID) Kind {
	const template, selector = "spec.template", "spec.selector"
	group := id.Group()
	switch group + "/" + id.Kind {
	case "/Pod":
		return Kind{IsPod: true, Immutable: "spec", Mutable: "spec.containers.*.image spec.initContainers.*.image spec.activeDeadlineSeconds spec.tolerations"}
	case "/ReplicationController":
		return Kind{Pods: template, PlainSelector: selector}
	case "apps/Deployment", "apps/DaemonSet", "apps/ReplicaSet":
		return Kind{Pods: template, Selector: selector, Immutable: selector}
	case "apps/StatefulSet":
		return Kind{Name: DNSLabel, Pods: template, Selector: selector, Immutable: "spec.selector spec.serviceName spec.volumeClaimTemplates spec.podManagementPolicy"}
	case "argoproj.io/Rollout":
		return Kind{Pods: template, Selector: selector}
	case "batch/Job":
		return Kind{
			Name: JobName, Pods: template, Labels: "spec.selector.matchLabels",
			Immutable: "spec.selector spec.template spec.completions spec.completionMode spec.podFailurePolicy",
		}
	case "batch/CronJob":
		return Kind{Name: CronJobName, Pods: "spec.jobTemplate.spec.template", Labels: "spec.jobTemplate.metadata.labels"}
	case "policy/PodDisruptionBudget":
		return Kind{Name: PathSegment, Selector: selector}
	case "networking.k8s.io/NetworkPolicy":
		return Kind{Selector: "spec.podSelector"}

	case "/Service":
		return Kind{Name: ServiceName, PlainSelector: selector, Immutable: "spec.clusterIP spec.clusterIPs spec.loadBalancerClass"}
	case "networking.k8s.io/Ingress", "extensions/Ingress":
		return Kind{Hosts: "spec.rules.*.host", TLSHosts: "spec.tls.*.hosts.*"}
	case "gateway.networking.k8s.io/HTTPRoute", "gateway.networking.k8s.io/GRPCRoute", "gateway.networking.k8s.io/TLSRoute":
		return Kind{Hosts: "spec.hostnames.*"}
	case "gateway.networking.k8s.io/Gateway", "gateway.networking.k8s.io/ListenerSet", "gateway.networking.x-k8s.io/XListenerSet":
		return Kind{Hosts: "spec.listeners.*.hostname"}
	case "route.openshift.io/Route":
		return Kind{Hosts: "spec.host"}
	case "projectcontour.io/HTTPProxy":
		return Kind{Hosts: "spec.virtualhost.fqdn"}
	case "traefik.io/IngressRoute", "traefik.containo.us/IngressRoute", "traefik.io/IngressRouteTCP", "traefik.containo.us/IngressRouteTCP":
		return Kind{HostRules: "spec.routes.*.match"}
	case "networking.istio.io/VirtualService":
		return Kind{Hosts: "spec.hosts.*", Gateways: "spec.gateways.*"}

	case "/ConfigMap":
		return Kind{Base64: "binaryData.*", Frozen: "data binaryData immutable"}
	case "/Secret":
		return Kind{Base64: "data.*", Immutable: "type", Frozen: "data stringData immutable"}
	case "/PersistentVolumeClaim":
		return Kind{Immutable: "spec", Mutable: "spec.resources.requests spec.volumeAttributesClassName"}
	case "/PersistentVolume":
		return Kind{Immutable: "spec.csi spec.nfs spec.hostPath spec.local spec.volumeMode spec.nodeAffinity"}
	case "/Namespace":
		return Kind{Name: DNSLabel}
	case "rbac.authorization.k8s.io/RoleBinding", "rbac.authorization.k8s.io/ClusterRoleBinding":
		return Kind{Name: PathSegment, Immutable: "roleRef"}
	case "storage.k8s.io/StorageClass":
		return Kind{Immutable: "provisioner parameters reclaimPolicy volumeBindingMode"}
	case "scheduling.k8s.io/PriorityClass":
		return Kind{Immutable: "value preemptionPolicy"}
	case "networking.k8s.io/IngressClass":
		return Kind{Immutable: "spec.controller"}
	case "apiextensions.k8s.io/CustomResourceDefinition":
		return Kind{Immutable: "spec.scope spec.names.kind"}
	case "/Event", "networking.k8s.io/IPAddress", "storage.k8s.io/CSIDriver", "coordination.k8s.io/LeaseCandidate":
		return Kind{Name: PathSegment}
	}
	switch group {
	case "rbac.authorization.k8s.io", "apiregistration.k8s.io", "certificates.k8s.io", "user.openshift.io", "authorization.openshift.io":
		return Kind{Name: PathSegment}
	}
	return Kind{}
}
