package application

import "slices"

// Parameters are an Application's plugin.parameters. Their text may still hold placeholders.
type Parameters struct {
	NamePrefix, NameSuffix, Namespace, KubeVersion string
	Patches                                        YAML
	Images, Components, APIVersions                []string
	Replicas, CommonLabels, CommonAnnotations      map[string]string
	Variables, Hosts, MaxRequests                  map[string]string
	DetachFrom, Allow, Keep                        []string
	TLSSecret, Baseline                            string
	Only                                           Commas

	Services, Setup                YAML
	Set                            map[string]string
	Provided                       []string
	GenerateMissing                Switch
	ImageMirror, HelperImage, File string

	SourceType, HelmReleaseName string
	HelmValues                  YAML
	HelmValueFiles              []string
	HelmParameters              map[string]string
	DirectoryRecurse            Switch

	ForceCommonLabels, ForceCommonAnnotations   Switch
	LabelWithoutSelector, LabelIncludeTemplates Switch
	IgnoreMissingComponents                     Switch
	OwnNamespace, AllowEmpty, Shrink            Switch
}

// Switch is "true", "false", nothing, or a placeholder that gives one of those.
type Switch string

// YAML is a text that holds YAML. A parameters file has that YAML itself.
type YAML string

// Commas is a text that holds a list with commas, so that one placeholder can give it. A parameters file may have a list.
type Commas string

// Shape is how Argo CD carries a parameter's value.
type Shape string

// The shapes, named as the fields of a parameter are.
const (
	ShapeString Shape = "string"
	ShapeArray  Shape = "array"
	ShapeMap    Shape = "map"
	// In a parameters file, two kinds of string have shapes of their own.
	ShapeYAML   Shape = "yaml"
	ShapeCommas Shape = "commas"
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

// FileShape returns how a parameters file has the value.
func (d Definition) FileShape() Shape {
	switch d.field.(type) {
	case *YAML:
		return ShapeYAML
	case *Commas:
		return ShapeCommas
	default:
		return d.Shape()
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
		{"services", "Services", "Gives the preview servers of its own, as YAML: postgres, mysql, mongodb, redis, rabbitmq, s3 or smtp. It needs ownNamespace.",
			"{db: {type: postgres}}", &p.Services},
		{"set", "Set", "Sets variables, and keys of Secrets and ConfigMaps. A value may have ${services.NAME.FIELD} and ${random.NAME}. It needs ownNamespace.",
			"DATABASE_URL=${services.db.url}", &p.Set},
		{"generateMissing", "Generate missing", "Makes each Secret, key and ServiceAccount that a pod requires and nothing provides. It needs ownNamespace.",
			"true", &p.GenerateMissing},
		{"provided", "Provided", "Lists what the cluster puts into each preview, as Kind/name globs. It is neither generated nor missing. It needs ownNamespace.",
			"Secret/registry-login", &p.Provided},
		{"setup", "Setup", "Runs steps in order once the services answer, as YAML: a Job of the render, or a command in a workload's image. It needs ownNamespace.",
			"[{job: migrate}]", &p.Setup},
		{FileParameter, "Parameters file", "Reads more parameters from a YAML file in the repository. The Application's own win, and maps merge by key.",
			"preview.yaml", &p.File},
		{"shrink", "Shrink", "Runs one replica of each Deployment, with no autoscalers, disruption budgets or load balancers.", "true", &p.Shrink},
		{"maxRequests", "Maximum requests", "Caps each container's request for cpu and memory, and each volume claim's for storage.", "memory=256Mi", &p.MaxRequests},
		{"tlsSecret", "TLS Secret", "Has every route that ends TLS use this Secret, a shared wildcard, and order no certificate.", "preview-wildcard", &p.TLSSecret},
		{"only", "Only", "Lists the changed workloads, with commas. They, their callers and the workloads behind routes run, and the baseline serves the rest. Empty means all.",
			"cart,checkout", &p.Only},
		{"baseline", "Baseline", "The namespace of a running copy, which serves the workloads that the parameter only leaves out.", "staging", &p.Baseline},
		{"keep", "Keep", "Lists resources, as Kind/name globs, that are exempt from the parameters detachFrom, shrink and only.", "Job/seed-*", &p.Keep},
		{"imageMirror", "Image mirror", "Takes the place of docker.io in the images that services and setup bring.", "registry.example.com/docker-hub", &p.ImageMirror},
		{"helperImage", "Helper image", "An image with a static BusyBox, in which pods wait for services and setup.", "registry.example.com/busybox:1.37.0-musl", &p.HelperImage},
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
	p.Services, p.Setup, p.Set, p.Provided, p.GenerateMissing = "", "", nil, nil, ""
	p.ImageMirror, p.HelperImage, p.File = "", "", ""
	return p
}

// Without returns the parameters with the named ones unset.
func (p Parameters) Without(names ...string) Parameters {
	if len(names) == 0 {
		return p
	}
	for _, definition := range p.definitions() {
		if slices.Contains(names, definition.Name) {
			definition.store(Entry{})
		}
	}
	return p
}
