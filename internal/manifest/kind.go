package manifest

import (
	"fmt"
	"slices"
	"strings"
)

// Kind says where the resources of one kind keep what a preview has to know. kinds.yaml has one for each kind.
type Kind struct {
	// Unknown is true for a kind that the table does not have.
	Unknown bool
	Role    Role
	// ClusterScoped is for custom kinds. The schemas know the scope of Kubernetes' own.
	ClusterScoped bool
	// Name is the form that metadata.name must have.
	Name Form
	// Base64 are the fields that hold encoded content.
	Base64 Patterns

	// Pods are the pod templates: each has metadata and a pod's spec. IsPod is true where the resource itself is one.
	Pods  Patterns
	IsPod bool
	// Selector picks pods as a label selector does, and PlainSelector as a mapping of labels.
	Selector, PlainSelector Patterns
	// Labels are other mappings of labels that the API server checks, and Selectors other label selectors.
	Labels, Selectors Patterns
	// Replicas is the number of pods. Shrinks is true where one is as good as many, unlike in a quorum.
	Replicas Patterns
	Shrinks  bool
	// NeedsMany are the fields that make no sense, or are refused, with one instance.
	NeedsMany Patterns
	// Suspend is the one field that stops the work when it is true.
	Suspend Patterns
	// Resources hold requests and limits outside a pod template.
	Resources Patterns
	// Claims are the specs of volume claims, and Storage are plain sizes of volumes.
	Claims, Storage Patterns

	// Hosts are the names whose requests it takes. TLSHosts are those that its certificate is for.
	Hosts, TLSHosts Patterns
	// HostRules are expressions in Traefik's syntax, such as Host(`shop.example.com`).
	HostRules Patterns
	// OtherHosts are like Hosts, but may be patterns. The hosts parameter does not insist on them; check does.
	OtherHosts Patterns
	// Gateways, where set, must name one other than "mesh" for the hosts to be public.
	Gateways Patterns
	// TLS are the mappings that configure TLS. TLSSecret is the key in each that names the certificate's Secret.
	TLS       Patterns
	TLSSecret string
	// DNSNames are the records that it makes, and Domains the names that it orders a certificate for.
	DNSNames, Domains Patterns
	// FixedAddresses are IP addresses or ports that only one resource can hold.
	FixedAddresses Patterns
	// Gates are the fields that ask visitors for a login. Filters name other resources that may do so for it.
	Gates, Filters Patterns
	// Targets are the backends that it names by an address, and Endpoints the addresses that it gives a name by hand.
	Targets, Endpoints Patterns
	// Exports are the hosts that it configures for every namespace of a mesh, unless spec.exportTo limits that.
	Exports Patterns

	// Needs are the resources that it names. Those of a pod's spec are implied by Pods.
	Needs []Need
	// Makes are the resources that its controller makes.
	Makes []Made
	// Answers is the Service of its server, as a suffix to its name and a port: -rw:5432.
	Answers string
	// SecretKeys name what it reads from, or writes to, a store of secrets.
	SecretKeys Patterns
	// Backups name where it writes backups.
	Backups Patterns

	// Uncut are the fields, with all below them, whose addresses lead to no data: rules, lists of names, and what a
	// controller asks on its own account.
	Uncut Patterns
	// Outside are the fields that back up to, restore from or replicate with something outside. So are the OutsideItems.
	Outside      Patterns
	OutsideItems NamedItems
	// Egress are a policy's lists of where pods may connect, in a form other than a NetworkPolicy's.
	Egress Patterns
	// PartOf is the server that it makes something in, which may be in any namespace.
	PartOf Need
	// SharedIf are the fields that make it refer to something that exists once. So does the name SharedIfNamed.
	SharedIf      Patterns
	SharedIfNamed string
	// APIPods is the label of the pods that its operator makes, where those call the API server. KEY has the resource's
	// name as its value. In KEY=VALUE, NAME stands for that name, and * for any value.
	APIPods string

	// Immutable are the fields that cannot change on a live resource, apart from those in Mutable.
	// ImmutableParts has the defaults, and the exceptions that depend on a value.
	Immutable, Mutable Patterns
	// SetOnce may be given a value where they had none.
	SetOnce Patterns
	// Frozen are immutable too once the resource has immutable: true.
	Frozen Patterns
}

// HasBackends is true for a kind that passes requests on.
func (k *Kind) HasBackends() bool {
	return k.Role == Route || slices.ContainsFunc(k.Needs, func(need Need) bool { return need.Backend })
}

// Role is what a kind is for, where a preview treats it specially.
type Role string

// The roles.
const (
	NoRole Role = ""
	// Route takes requests from outside, and passes them to a Service.
	Route Role = "route"
	// Listener accepts connections for routes, as a Gateway does.
	Listener Role = "listener"
	// Endpoints gives a Service addresses by hand.
	Endpoints Role = "endpoints"
	// Task runs pods once, as a Job does.
	Task Role = "task"
	// Schedule starts work by the clock. Trigger starts work by events, and cannot be suspended.
	Schedule Role = "schedule"
	Trigger  Role = "trigger"
	// NodeAgent runs on every node.
	NodeAgent        Role = "nodeAgent"
	Autoscaler       Role = "autoscaler"
	DisruptionBudget Role = "disruptionBudget"
	// SecretSource fetches or pushes secrets, or holds the login for that.
	SecretSource Role = "secretSource"
	// Cloud manages something outside the cluster, such as a database.
	Cloud Role = "cloud"
	// Shared configures a service of the whole cluster, such as Grafana.
	Shared Role = "shared"
	// Backup copies data to or from outside.
	Backup      Role = "backup"
	Certificate Role = "certificate"
	Alerts      Role = "alerts"
	// Deployer deploys other manifests, as an Application does.
	Deployer Role = "deployer"
)

// UnmarshalText refuses a role that kinds.yaml has misspelled, since the kind would then count as harmless.
func (r *Role) UnmarshalText(text []byte) error {
	*r = Role(text)
	if !slices.Contains([]Role{
		Route, Listener, Endpoints, Task, Schedule, Trigger, NodeAgent, Autoscaler, DisruptionBudget, SecretSource, Cloud, Shared, Backup,
		Certificate, Alerts, Deployer,
	}, *r) {
		return fmt.Errorf("there is no role %q", text)
	}
	return nil
}

// UnmarshalText reads the form of a resource's name as kinds.yaml has it.
func (f *Form) UnmarshalText(text []byte) error {
	form, known := map[string]Form{"label": DNSLabel, "service": ServiceName, "job": JobName, "cronJob": CronJobName, "pathSegment": PathSegment}[string(text)]
	if !known {
		return fmt.Errorf("there is no form of name %q", text)
	}
	*f = form
	return nil
}

// NamedItems are the items at At whose name has one of the words in Named, in any letter case.
type NamedItems struct {
	At    Patterns
	Named []string
}

// Find returns those items of a resource.
func (n NamedItems) Find(object Object) []Field {
	return slices.DeleteFunc(Find(object, n.At), func(item Field) bool {
		name := strings.ToLower(Text(item.Value, "name"))
		return !slices.ContainsFunc(n.Named, func(word string) bool { return strings.Contains(name, word) })
	})
}

// Need is a kind of reference. At leads to a name, or to a mapping with name and perhaps kind, namespace and optional.
type Need struct {
	Kind string
	At   Patterns
	// Backend is true for a Service that a route sends requests to, and Pull for a registry's login.
	Backend, Pull bool
}

// Made is a resource that a controller makes. Its name is the text at At, or the owner's name with each of the Suffixes,
// which have spaces between them and may end in -*. With neither, it has the owner's name.
type Made struct {
	Kind     string
	At       Patterns
	Suffixes string
	// OrOwnName is true where an empty At stands for the owner's name. Elsewhere it means that nothing is made.
	OrOwnName bool
	// Keys lead to the names of a Secret's keys, and KeyMaps to mappings that have those as their own. Templates are like
	// KeyMaps, and their values are the Secret's unless they have {{. All three start at the list's item that has the
	// name, or else at the resource.
	Keys, KeyMaps, Templates Patterns
	// OnlyTemplates is true where a template's keys take the place of all others.
	OnlyTemplates bool
	// MoreKeys are the fields that bring in keys which only the store knows.
	MoreKeys Patterns
}
