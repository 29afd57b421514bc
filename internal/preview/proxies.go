package preview

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
	"github.com/kustomize-preview/kustomize-preview/internal/preview/supply"
)

const loopback = `(?:127\.0\.0\.1|localhost)`

var (
	// callToQuit ends a sidecar, a SQL proxy or a mesh's, so that a Job can complete.
	callToQuit = regexp.MustCompile(`\b(?:curl|wget)\b[^;&|\n'"]{0,100}["']?(?:http://)?` + loopback + `:\d+/quitquitquit["']?(?: +-[^;&|\n'"]*)?`)
	// callToProxy is a database's client, or anything that names its usual port.
	callToProxy = regexp.MustCompile(`(\b(?:pg_isready|psql|mysql|mysqladmin)\b[^;&|\n]*(?:-h ?|--host[= ]))` + loopback + `\b|\b` + loopback + `([ :/](?:5432|3306)\b)`)
)

// removeProxies takes out each SQL proxy whose instance is replaced, since it would keep its pod from being ready. Where
// only a store has the instance, the container's name stands for it. It returns the entries that it has used.
func (d *draft) removeProxies(replaced map[string]string) map[string]bool {
	isUsed, dropped := map[string]bool{}, map[string][]manifest.Object{}
	providers := manifest.NewProviders(d.objects)
	d.apply(services, func(object manifest.Object) Change {
		var proxies []manifest.Field
		service := ""
		for _, container := range manifest.Find(object, manifest.KindFor(object).Pods.Below("spec.containers.* spec.initContainers.*")) {
			if !address.IsSQLProxy(manifest.Map(container.Value)) {
				continue
			}
			texts := manifest.Texts(container.Value, "command.* args.* env.*.value")
			for _, read := range manifest.Reads(manifest.Object{"spec": map[string]any{"containers": []any{container.Value}}}) {
				for _, holder := range providers.Of(read.Kind, read.Name) {
					for _, value := range manifest.ContentOf(holder, read.Name).Keys {
						texts = append(texts, *cmp.Or(value, new("")))
					}
				}
			}
			text := strings.Join(texts, " ")
			d.spendOnText(text)
			found := slices.DeleteFunc(append(address.SQLInstances(text), manifest.Text(container.Value, "name")), func(entry string) bool { return replaced[entry] == "" })
			for _, instance := range found {
				isUsed[instance], service = true, replaced[instance]
			}
			if len(found) > 0 {
				proxies = append(proxies, container)
			}
		}
		if strip(object, proxies) && len(manifest.Find(object, manifest.KindFor(object).Pods.Below("spec.containers.*"))) == 0 {
			dropped[service] = append(dropped[service], object)
			return DroppedProxy
		}
		if len(proxies) > 0 {
			d.callPastProxy(object, service)
		}
		return when(len(proxies) > 0, LostProxy)
	})
	for _, service := range slices.Sorted(maps.Keys(dropped)) {
		d.aliasProxies(dropped[service], service)
	}
	return isUsed
}

// callPastProxy has a pod's commands wait for the service, and not for the proxy that the pod has lost.
func (d *draft) callPastProxy(object manifest.Object, service string) {
	d.rewriteCommands(object, func(text string) string { return callToProxy.ReplaceAllString(text, "${1}"+service+"${2}") })
	d.dropCallsToQuit(object)
}

// dropCallsToQuit is for a pod with no such sidecar left, in which that call would fail.
func (d *draft) dropCallsToQuit(object manifest.Object) {
	d.rewriteCommands(object, func(text string) string {
		return callToQuit.ReplaceAllStringFunc(text, func(call string) string {
			// A quote may end the text that the call stands in.
			if quotes := strings.Count(call, `"`) + strings.Count(call, "'"); quotes%2 == 1 {
				return "true" + call[strings.LastIndexAny(call, `"'`):]
			}
			return "true"
		})
	})
}

func (d *draft) rewriteCommands(object manifest.Object, change func(string) string) {
	for _, container := range manifest.Containers(object) {
		words := manifest.Find(container, "command.* args.*")
		for at, field := range words {
			text, isText := field.Value.(string)
			if !isText || !strings.Contains(text, "127.0.0.1") && !strings.Contains(text, "localhost") {
				continue
			}
			// With no shell, a host's port is the next word.
			port := ""
			if at+1 < len(words) {
				port = " " + manifest.Shorten(manifest.Text(words[at+1].Value), longestLabel)
			}
			d.spendOnText(text)
			if changed, isWhole := strings.CutSuffix(change(text+port), port); isWhole {
				manifest.Set(container, field.Path, changed)
			}
		}
	}
}

// aliasProxies points the Services of proxies that ran on their own at the service in their place.
func (d *draft) aliasProxies(proxies []manifest.Object, service string) {
	for object := range d.each() {
		if !manifest.Is(object, "", "Service") {
			continue
		}
		d.spend(100 * len(proxies))
		if slices.ContainsFunc(proxies, func(proxy manifest.Object) bool {
			return selectsPlainly(manifest.Map(object, "spec", "selector"), manifest.Map(proxy, "spec", "template", "metadata", "labels"))
		}) {
			d.spendOnText(service)
			target := address.Service{Name: service, Namespace: d.Namespace, Domain: clusterDomain}
			object["spec"] = map[string]any{"type": "ExternalName", "externalName": target.String()}
			d.noteGiven(object, "/"+service, supply.Value{Services: []string{service}})
		}
	}
}
