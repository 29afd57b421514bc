package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"

	"github.com/kustomize-preview/kustomize-preview/test/stack"
)

const productionOverlay = "deploy/production"

// What production has for each service, beyond the base.
const productionResources = `apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: %[1]s}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}, minReplicas: 2, maxReplicas: 9}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: %[1]s}
spec: {maxUnavailable: 1, selector: {matchLabels: {app: %[1]s}}}
---
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata: {name: %[1]s}
spec: {secretStoreRef: {kind: ClusterSecretStore, name: vault}, dataFrom: [{extract: {key: production/%[1]s}}]}
---
`

const productionPatches = `- patch: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: %[1]s}
    spec:
      template:
        spec:
          containers:
          - name: app
            env:
            - {name: NEXT, value: "http://%[2]s.shop.svc.cluster.local"}
- patch: |
    apiVersion: v1
    kind: ServiceAccount
    metadata:
      name: %[1]s
      annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::000000000000:role/%[1]s"}
`

// production returns an overlay that was written with no thought of previews.
func (w workload) production() map[string]string {
	files := map[string]string{}
	var bases, resources, patches strings.Builder
	for i := range w.services {
		name := serviceName(i)
		files["deploy/"+name+"/all.yaml"] = fmt.Sprintf(serviceResources, name)
		files["deploy/"+name+"/kustomization.yaml"] = fmt.Sprintf("resources: [all.yaml]\nconfigMapGenerator: [{name: %s, literals: ['ORIGIN=https://%[1]s.shop.example.test']}]\n", name)
		fmt.Fprintf(&bases, "- ../%s\n", name)
		fmt.Fprintf(&resources, productionResources, name)
		fmt.Fprintf(&patches, productionPatches, name, serviceName((i+1)%w.services))
	}
	files[productionOverlay+"/more.yaml"] = resources.String()
	files[productionOverlay+"/kustomization.yaml"] = fmt.Sprintf("namespace: shop\nresources:\n- more.yaml\n%spatches:\n%s", &bases, &patches)
	return files
}

// productionRace has the parameters that init prints. Argo CD's own kustomize only sets the namespace and the tag.
func productionRace(*scope) race {
	const image = "images.example.test/service000:"
	w := shop()
	hosts := map[string]string{}
	for i := range w.services {
		hosts[serviceName(i)+".shop.example.test"] = serviceName(i) + "-${PR_NUMBER}.preview.example.test"
	}
	on := new("true")
	parameters := []v1alpha1.ApplicationSourcePluginParameter{
		{Name: "ownNamespace", String_: on},
		{Name: "shrink", String_: on},
		{Name: "detachFrom", OptionalArray: &v1alpha1.OptionalArray{Array: []string{"shop"}}},
		{Name: "images", OptionalArray: &v1alpha1.OptionalArray{Array: []string{image + "${ARGOCD_APP_REVISION}"}}},
		{Name: "hosts", OptionalMap: &v1alpha1.OptionalMap{Map: hosts}},
	}
	return race{
		name: "production", workload: w, rounds: pullRequests, changedFile: w.lastService(), theirsDiffers: true,
		files: func(string) map[string]string { return w.production() },
		ours: func(number string) v1alpha1.ApplicationSource {
			return stack.Plugin(productionOverlay, number, parameters...)
		},
		theirs: func(number string) v1alpha1.ApplicationSource {
			options := &v1alpha1.ApplicationSourceKustomize{Namespace: "pr-" + number, Images: v1alpha1.KustomizeImages{v1alpha1.KustomizeImage(image + number)}}
			return v1alpha1.ApplicationSource{Path: productionOverlay, Kustomize: options}
		},
	}
}

// runningParameters give three services. Every workload gets a generated Secret, and one in ten a database.
const runningParameters = `services:
  db: {type: postgres}
  cache: {type: redis}
  mail: {type: smtp}
generateMissing: true
setup:
- {in: Deployment/service000, run: [migrate]}
- {in: Deployment/service000, run: [seed], once: true}
set:
`

// runningRace is productionRace with all that makes a preview run, from a parameters file.
func runningRace(s *scope) race {
	r := productionRace(s)
	files, parameters := r.workload.production(), runningParameters
	for i := range r.workload.services {
		name := serviceName(i)
		files[productionOverlay+"/kustomization.yaml"] += fmt.Sprintf(secretPatch, name)
		if i%10 == 0 {
			parameters += fmt.Sprintf("  Deployment/%s/DATABASE_URL: ${services.db.url}\n  Deployment/%[1]s/REDIS_URL: ${services.cache.url}\n", name)
		}
	}
	files[productionOverlay+"/preview.yaml"] = parameters
	dir, detached := stack.TempDir(s), r.ours
	stack.WriteFiles(s, dir, map[string]string{"key": strings.Repeat("dummy", 8)})
	r.name, r.sidecarFlags = "with services, set and setup", []string{"--secret-key-file", dir + "/key"}
	r.files = func(string) map[string]string { return maps.Clone(files) }
	r.ours = func(number string) v1alpha1.ApplicationSource {
		source := detached(number)
		file := v1alpha1.ApplicationSourcePluginParameter{Name: "parametersFile", String_: new("preview.yaml")}
		source.Plugin.Parameters = append(slices.Clone(source.Plugin.Parameters), file)
		return source
	}
	return r
}

const secretPatch = `- target: {kind: Deployment, name: %[1]s}
  patch: |
    - {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: TOKEN, valueFrom: {secretKeyRef: {name: %[1]s, key: token}}}}
`
