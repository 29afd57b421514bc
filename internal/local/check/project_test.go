package check_test

import (
	"strings"
	"testing"
)

const (
	previewsOnly = `clusterResourceWhitelist: [{group: "", kind: Namespace, name: "pr-*"}]`
	anyNamespace = `clusterResourceWhitelist: [{group: "", kind: Namespace}]`
	destination  = `{server: "https://kubernetes.default.svc", namespace: "pr-*"}`
)

// project returns one that is just wide enough, with pairs of old and new text replaced.
func project(changes ...string) list {
	spec := `spec: {sourceRepos: ["https://git.example.test/acme/shop.git"], destinations: [` + destination + `], ` + previewsOnly + `}`
	return list{strings.NewReplacer(changes...).Replace(resource("argoproj.io/v1alpha1 AppProject", "previews", spec))}
}

func TestProjectRefuses(t *testing.T) {
	creates := edits{"#template.spec": "syncPolicy: {syncOptions: [CreateNamespace=true]}"}
	also := func(field string) list { return project(previewsOnly, previewsOnly+", "+field) }
	tell(t, "project-refuses", []story{
		{name: "nothing", beside: project(), never: list{"project-too-wide"}},
		{name: "another project's rules", beside: project("name: previews", "name: other", "acme/shop", "acme/other")},
		{name: "the repository", beside: project("acme/shop", "acme/other"), want: list{"https://git.example.test/acme/shop.git"}},
		{
			name: "a repository with a password", beside: project(), set: edits{"https://git.": "https://app:" + password + "@git."},
			want: list{"https://git.example.test/acme/shop.git"},
		},
		{name: "the repository spelled otherwise", beside: project("acme/shop.git", "ACME/shop")},
		{
			name: "the repository over SSH", beside: project("https://git.example.test/", "git@git.example.test:"),
			set: edits{"https://git.": "ssh://git@git."},
		},
		{name: "a denied repository", beside: project(`sourceRepos: [`, `sourceRepos: ["!https://*/acme/*", `), want: list{"https://git.example.test/acme/shop.git"}},
		{name: "a glob for the repository", beside: project("shop.git", "*")},
		{name: "a glob that stops at a slash", beside: project("acme/shop.git", "*"), want: list{"https://git.example.test/acme/shop.git"}},
		{name: "the namespace", beside: project(`namespace: "pr-*"`, `namespace: "preview-*"`), want: list{"Namespace/pr-*"}},
		{name: "a denied namespace", beside: project(destination, destination+`, {server: "*", namespace: "!pr-*"}`), want: list{"Namespace/pr-*"}},
		{name: "the cluster", beside: project("kubernetes.default.svc", "other.example.test"), want: list{"Namespace/pr-*"}},
		{name: "the cluster by its name", beside: project(`server: "https://kubernetes.default.svc"`, "name: in-cluster")},
		{name: "a kind", beside: also(`namespaceResourceBlacklist: [{group: "", kind: ConfigMap}]`), want: list{"ConfigMap/*"}},
		{name: "a kind that is not listed", beside: also(`namespaceResourceWhitelist: [{group: apps, kind: "*"}]`), want: list{"ConfigMap/*"}},
		{name: "that kind in another group", beside: also(`namespaceResourceBlacklist: [{group: example.test, kind: ConfigMap}]`)},
		{name: "the Namespace", beside: project(previewsOnly, ""), want: list{"Namespace/* | clusterResourceWhitelist"}},
		{name: "a denied Namespace", beside: also(`clusterResourceBlacklist: [{group: "", kind: Namespace}]`), want: list{"Namespace/*"}},
		{name: "the Namespace that Argo CD creates", beside: project(previewsOnly, ""), parameters: suffix, set: creates, want: list{"Namespace/*"}},
		{name: "a Namespace that it may create", beside: project(), parameters: suffix, set: creates},
		{name: "a Namespace that may be there", beside: project(previewsOnly, ""), in: "pr-all", parameters: suffix, set: creates},
	})
}

func TestProjectTooWide(t *testing.T) {
	const subject = "AppProject/previews | "
	guarded := func(action string) list {
		return append(project(previewsOnly, anyNamespace),
			resource("admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy", "guard", "spec: {matchConstraints: {resourceRules: [{resources: [namespaces]}]}}"),
			resource("admissionregistration.k8s.io/v1 ValidatingAdmissionPolicyBinding", "guard", "spec: {policyName: guard, validationActions: ["+action+"]}"))
	}
	tell(t, "project-too-wide", []story{
		{name: "any destination", beside: project(`namespace: "pr-*"`, `namespace: "*"`), want: list{subject + "such as shop"}},
		{name: "a second destination", beside: project(destination, destination+`, {server: "*", namespace: billing}`), want: list{subject + "such as billing"}},
		{name: "any Namespace", beside: project(previewsOnly, anyNamespace), want: list{subject + "own the Namespace shop"}},
		{name: "any Namespace, behind a policy", beside: guarded("Deny")},
		{name: "a policy that only warns", beside: guarded("Warn"), want: list{subject + "own the Namespace"}},
		{name: "a ClusterRoleBinding", beside: project(`name: "pr-*"}`, `name: "pr-*"}, {group: "*", kind: "Cluster*"}`), want: list{subject + "a ClusterRoleBinding"}},
		{name: "the one namespace of all previews", beside: project(previewsOnly, "", "pr-*", "previews"), in: "previews", parameters: suffix},
	})
}
