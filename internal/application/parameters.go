package application

// Parameters are an Application's plugin.parameters. Their text may still hold placeholders.
type Parameters struct {
	NamePrefix, NameSuffix, Namespace, Patches, KubeVersion string
	Images, Components, APIVersions                         []string
	Replicas, CommonLabels, CommonAnnotations               map[string]string
	Variables, Hosts, MaxRequests                           map[string]string
	DetachFrom, Allow, Keep                                 []string
	TLSSecret, Only, Baseline                               string

	SourceType, HelmValues, HelmReleaseName string
	HelmValueFiles                          []string
	HelmParameters                          map[string]string
	DirectoryRecurse                        Switch

	ForceCommonLabels, ForceCommonAnnotations   Switch
	LabelWithoutSelector, LabelIncludeTemplates Switch
	IgnoreMissingComponents                     Switch
	OwnNamespace, AllowEmpty, Shrink            Switch
}

// Switch is "true", "false", nothing, or a placeholder that gives one of those.
type Switch string

// Shape is how Argo CD carries a parameter's value.
type Shape string

// The shapes, named as the fields of a parameter are.
const (
	ShapeString Shape = "string"
	ShapeArray  Shape = "array"
	ShapeMap    Shape = "map"
)

// Definition describes a parameter.
type Definition struct {
	Name, Title, Help string
	// Example is a value: the string, one item of the array, or one KEY=VALUE of the map.
	Example string
	field   any
}

// Shape returns how the value is written.
func (d Definition) Shape() Shape {
	switch d.field.(type) {
	case *[]string:
		return ShapeArray
	case *map[string]string:
		return ShapeMap
	default:
		return ShapeString
	}
}

// ItemType returns the type that Argo CD's UI is told.
func (d Definition) ItemType() string {
	if _, isSwitch := d.field.(*Switch); isSwitch {
		return "boolean"
	}
	return "string"
}

// Definitions lists every parameter. The announcement, plugin.yaml and the docs all come from it.
func Definitions() []Definition { return new(Parameters).definitions() }

func (p *Parameters) definitions() []Definition {
	return []Definition{
		{"hosts", "Hosts", "Replaces each old host name with the new one, in every value. Every Ingress and route host must be covered.",
			"shop.example.com=pr-${PR_NUMBER}.example.com", &p.Hosts},
		{"ownNamespace", "Own namespace", "Moves everything into the destination namespace and adds that Namespace, so that it goes with the preview.",
			"true", &p.OwnNamespace},
		{"detachFrom", "Detach from", "Names production's namespaces, and closes the preview: it reaches nothing of production's unless allow or keep names that. It needs ownNamespace.",
			"shop", &p.DetachFrom},
		{"allow", "Allow", "Lists what a detached preview may reach outside its namespace, each as HOST[:PORT], namespace/NAME or CIDR[:PORT].",
			"otel.monitoring.svc", &p.Allow},
		{"shrink", "Shrink", "Runs one replica of each Deployment, with no autoscalers, disruption budgets or load balancers.", "true", &p.Shrink},
		{"maxRequests", "Maximum requests", "Caps each container's request for cpu and memory, and each volume claim's for storage.", "memory=256Mi", &p.MaxRequests},
		{"tlsSecret", "TLS Secret", "Has every route that ends TLS use this Secret, a shared wildcard, and order no certificate.", "preview-wildcard", &p.TLSSecret},
		{"only", "Only", "Lists the changed workloads, with commas. They, their callers and the workloads behind routes run, and the baseline serves the rest. Empty means all.",
			"cart,checkout", &p.Only},
		{"baseline", "Baseline", "The namespace of a running copy, which serves the workloads that the parameter only leaves out.", "staging", &p.Baseline},
		{"keep", "Keep", "Lists resources, as Kind/name globs, that are exempt from the parameters detachFrom, shrink and only.", "Job/seed-*", &p.Keep},
		{"variables", "Variables", "Sets variables as plugin.env does, but literally: Argo CD leaves a $ in these alone.",
			"TITLE=Save $5", &p.Variables},
		{"allowEmpty", "Allow empty", "Accepts a render with no resources.", "true", &p.AllowEmpty},
		{"sourceType", "Source type", "Renders the path as Argo CD's source of this type does: kustomize (the default), helm or directory.", "helm", &p.SourceType},
		{"helmValues", "Helm values", "Values for the chart, as YAML. They win over helmValueFiles.", "{image: {tag: ${ARGOCD_APP_REVISION}}}", &p.HelmValues},
		{"helmValueFiles", "Helm value files", "Files of values: URLs, or paths and globs from the chart or, after a /, from the repository's root.",
			"values-preview.yaml", &p.HelmValueFiles},
		{"helmParameters", "Helm parameters", "Sets single values, as helm's --set does. They win over helmValues.", "ingress.host=pr-${PR_NUMBER}.example.com", &p.HelmParameters},
		{"helmReleaseName", "Helm release name", "The release's name, in place of the Application's.", "shop", &p.HelmReleaseName},
		{"directoryRecurse", "Recurse", "With sourceType directory, reads the subdirectories too.", "true", &p.DirectoryRecurse},
		{"namePrefix", "Name prefix", "Replaces the kustomization's namePrefix.", "pr-${PR_NUMBER}-", &p.NamePrefix},
		{"nameSuffix", "Name suffix", "Replaces the kustomization's nameSuffix.", "-pr-${PR_NUMBER}", &p.NameSuffix},
		{"images", "Images", "Sets images, each as [OLD=]NAME[:TAG][@DIGEST]. A * keeps that part of the kustomization's entry.",
			"web=registry.example.com/web:${ARGOCD_APP_REVISION_SHORT}", &p.Images},
		{"replicas", "Replicas", "Sets replica counts, by resource name.", "web=1", &p.Replicas},
		{"commonLabels", "Common labels", "Adds labels to every resource, selector and pod template.", "pr=${PR_NUMBER}", &p.CommonLabels},
		{"forceCommonLabels", "Force common labels", "Lets commonLabels replace a label that the kustomization sets.", "true", &p.ForceCommonLabels},
		{"labelWithoutSelector", "Label without selector", "Keeps commonLabels out of selectors and pod templates.", "true", &p.LabelWithoutSelector},
		{"labelIncludeTemplates", "Label templates", "With labelWithoutSelector, still adds commonLabels to pod templates.", "true", &p.LabelIncludeTemplates},
		{"commonAnnotations", "Common annotations", "Adds annotations to every resource.", "commit=${ARGOCD_APP_REVISION}", &p.CommonAnnotations},
		{"forceCommonAnnotations", "Force common annotations", "Lets commonAnnotations replace an annotation that the kustomization sets.", "true", &p.ForceCommonAnnotations},
		{"namespace", "Namespace", "Replaces the kustomization's namespace.", "pr-${PR_NUMBER}", &p.Namespace},
		{"patches", "Patches", "Appends patches: a YAML list, written as in a kustomization.", "[{path: small.yaml}]", &p.Patches},
		{"components", "Components", "Appends components: paths from the application's directory, which may be globs.", "../../components/debug", &p.Components},
		{"ignoreMissingComponents", "Ignore missing components", "Skips components that do not exist.", "true", &p.IgnoreMissingComponents},
		{"kubeVersion", "Kubernetes version", "The version that Helm charts see, in place of the cluster's.", "1.34.0", &p.KubeVersion},
		{"apiVersions", "API versions", "The API versions that Helm charts see, in place of the cluster's.", "monitoring.coreos.com/v1", &p.APIVersions},
	}
}

// ForKustomize returns the parameters that a build hands to kustomize. The others act before it or after it.
func (p Parameters) ForKustomize() Parameters {
	p.Variables = nil
	p.Hosts = nil
	p.MaxRequests = nil
	p.DetachFrom = nil
	p.Allow = nil
	p.Keep = nil
	p.OwnNamespace = ""
	p.AllowEmpty = ""
	p.Shrink = ""
	p.TLSSecret = ""
	p.Only = ""
	p.Baseline = ""
	return p
}
