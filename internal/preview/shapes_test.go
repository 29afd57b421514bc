package preview_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build/output"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
	"github.com/kustomize-preview/kustomize-preview/internal/random"
)

// input is all that an author chooses.
type input struct {
	built    output.Built
	settings preview.Settings
}

// numbered returns n texts, with each # in the pattern replaced by the text's number.
func numbered(n int, pattern string) []string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = strings.ReplaceAll(pattern, "#", fmt.Sprintf("%06d", i))
	}
	return texts
}

func items(n int, pattern string) string { return strings.Join(numbered(n, pattern), ",") }

func resource(apiVersion, kind, name, fields string) string {
	return fmt.Sprintf(`{"apiVersion":%q,"kind":%q,"metadata":{"name":%q},%s}`, apiVersion, kind, name, fields)
}

func custom(spec string) string { return resource("x.test/v1", "X", "x", `"spec":`+spec) }

func route(rules string) string {
	return resource("networking.k8s.io/v1", "Ingress", "i", `"spec":{"rules":[{"host":"shop.test"},`+rules+`]}`)
}

func nested(depth int, inner string) string {
	return strings.Repeat(`{"a":`, depth) + inner + strings.Repeat("}", depth)
}

func plain(manifests ...string) input {
	return input{built: output.Built{Manifests: manifests, HadPlaceholders: true, Sorted: true}}
}

func (in input) and(manifests ...string) input {
	in.built.Manifests = slices.Concat(in.built.Manifests, manifests)
	return in
}

func (in input) filled(texts []string) input {
	for _, text := range texts {
		in.built.Filled = append(in.built.Filled, fill.Text{Source: "${V}", Text: text})
	}
	return in
}

func (in input) with(change func(*output.Built, *preview.Settings)) input {
	change(&in.built, &in.settings)
	return in
}

func (in input) hosts() input {
	in.settings.Hosts = map[string]string{"shop.test": "pr-7.shop.test"}
	return in
}

func (in input) moved() input {
	in.settings.Namespace = "pr-7"
	in.built.Move.From = "shop"
	return in
}

func (in input) detached(more ...string) input {
	in.settings.DetachFrom = append(more, "shop")
	in.built.Move.FreshNamespace = `{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"pr-7"}}`
	in.built.Move.Pending = true
	return in.moved()
}

func (in input) shrunk() input {
	in.settings.Shrink = true
	return in
}

func (in input) capped() input {
	in.settings.MaxRequests = map[string]string{"cpu": "10m", "memory": "1Mi", "storage": "1Gi"}
	return in
}

func (in input) shared(secret string) input {
	in.settings.TLSSecret = secret
	return in
}

// sparse lists one workload, and adds a Service w whose workload is left to the baseline.
func (in input) sparse() input {
	in.settings.Only, in.settings.Baseline = []string{"listed"}, "staging"
	return in.and(workload("listed", "{}"), workload("w", "{}"), selecting("w", "w"))
}

// supplied has every parameter that gives, with more entries of set. Only a priced run stays within its cost.
func (in input) supplied(set ...string) input {
	given := application.Parameters{
		OwnNamespace: "true", GenerateMissing: "true", Provided: []string{"Secret/shared-*"}, Set: map[string]string{"Deployment/given/URL": "${services.db.url}"},
		Services: "{db: {type: postgres}, mail: {type: smtp}}", Setup: "[{job: first}, {in: Deployment/given, run: [a], once: true}]",
	}
	for _, entry := range set {
		name, value, _ := strings.Cut(entry, "=")
		// A # in a shape stands for a number.
		given.Set[strings.ReplaceAll(name, "\x00", "#")] = value
	}
	app := application.Application{Parameters: given, Variables: application.Env{application.VarNamespace: "pr-7"}, Random: random.DrawKey().For("a", "b")}
	in.settings.Supplies = preview.ReadSettings(app, &application.Reader{Expand: func(_, source string) (string, error) { return source, nil }}).Supplies
	in.settings.IsPriced = true
	return in.moved().and(workload("given", "{}"), resource("batch/v1", "Job", "first", `"spec":{"template":{"spec":{"containers":[{}]}}}`))
}

func workload(name, container string) string {
	return resource("apps/v1", "Deployment", name, `"spec":{"template":{"metadata":{"labels":{"app":"`+name+`"}},"spec":{"containers":[`+container+`]}}}`)
}

func selecting(name, app string) string {
	return resource("v1", "Service", name, `"spec":{"selector":{"app":"`+app+`"}}`)
}

// products are inputs of a size in proportion to n, with two parts that a careless step would multiply.
func products() map[string]func(n int) input {
	long := func(n int) string { return strings.Repeat("K", 20*n) }
	service := resource("v1", "Service", "web", `"spec":{}`)
	return map[string]func(int) input{
		"a long value, its variables": func(n int) input {
			return plain(workload("w", `{"env":[`+items(n, `{"name":"A"}`)+`]}`)).supplied("A=" + long(n))
		},
		"settings inside a text, their entries": func(n int) input {
			text := strings.Join(numbered(n, `k#: a=b c=d://e:f@g`), `\n`)
			return plain(resource("v1", "Secret", "s", `"stringData":{"A":"`+text+`"}`), workload("w", `{"env":[{"name":"A","value":"`+text+`"}]}`)).
				supplied(append(numbered(n, "A\x00k#=${random.a}"), "A\x00c="+long(n))...)
		},
		"generated keys, their readers": func(n int) input {
			return plain(resource("v1", "ConfigMap", "c", `"data":{`+items(n, `"K#":""`)+`}`), workload("w", items(n, `{"envFrom":[{"configMapRef":{"name":"c"}}]}`))).
				supplied(numbered(n, "K#=${random.a}")...)
		},
		"missing keys, their readers": func(n int) input {
			sealed := resource("bitnami.com/v1alpha1", "SealedSecret", "s", `"spec":{"encryptedData":{`+items(n, `"K#":""`)+`}}`)
			return plain(append(numbered(n, workload("w#", `{"envFrom":[{"secretRef":{"name":"s"}}]}`)), sealed)...).detached().supplied()
		},
		"servers of data, workloads": func(n int) input {
			return plain(numbered(n, resource("v1", "Service", "s#", `"spec":{"selector":{"app":"w#"},"ports":[{"port":5432}]}`))...).and(numbered(n, workload("w#", "{}"))...).supplied()
		},
		"mistyped entries, variables": func(n int) input {
			return plain(workload("w", `{"env":[`+items(n, `{"name":"A#"}`)+`]}`)).supplied(numbered(n, "B#=a")...)
		},
		"uncovered hosts, filled texts": func(n int) input {
			return plain(route(items(n, `{"host":"h#.test"}`))).filled(numbered(n, "other-#")).hosts()
		},
		"cut addresses, their file": func(n int) input {
			return plain(resource("v1", "ConfigMap", "c", `"data":{"a":"db:\n`+strings.Join(numbered(n, `  host: h#.a.co\n  port: 1\n`), "")+`"}`)).detached()
		},
		"cut addresses, one line": func(n int) input {
			return plain(resource("v1", "ConfigMap", "c", `"data":{"DB_HOST":"`+items(n, "a#.b.co")+`"}`)).detached()
		},
		"cut addresses, their variables": func(n int) input {
			return plain(workload("w", `{"env":[`+items(n, `{"name":"DB_HOST","value":"10.0.0.1"}`)+`]}`)).detached()
		},
		"allowed namespaces, egress rules": func(n int) input {
			policy := resource("networking.k8s.io/v1", "NetworkPolicy", "p", `"spec":{"egress":[`+items(n, `{"to":[{"ipBlock":{"cidr":"8.0.0.0/8"}}]}`)+`]}`)
			return plain(policy).detached().with(func(_ *output.Built, s *preview.Settings) { s.Allow = numbered(min(n, 200), "namespace/n#") })
		},
		"Jobs, those that they wait for": func(n int) input {
			jobs := make([]string, n)
			for i := range jobs {
				jobs[i] = resource("batch/v1", "Job", fmt.Sprint("j", i), fmt.Sprintf(`"spec":{"template":{"spec":{"containers":[{"args":["job/j%d"]}]}}}`, i+1))
			}
			return plain(jobs...).detached()
		},
		"bound accounts, workloads": func(n int) input {
			binding := resource("rbac.authorization.k8s.io/v1", "RoleBinding", "b", `"subjects":[{"kind":"ServiceAccount","name":"default"}]`)
			return plain(numbered(n, resource("apps/v1", "Deployment", "w#", `"spec":{"selector":{"matchLabels":{"a":"#"}},"template":{}}`))...).and(binding).detached()
		},
		"assembled hosts, filled texts": func(n int) input {
			return plain(route(items(n, `{"host":"h-#.test"}`))).filled(numbered(n, "#")).hosts()
		},
		"hosts in a rule, a long key": func(n int) input {
			rule := fmt.Sprintf(`"spec":{"routes":{%q:{"match":"Host(%s)"}}}`, long(n), items(n, "`h#.test`"))
			return plain(resource("traefik.io/v1", "IngressRoute", "r", rule)).filled(numbered(n, "h#.test")).hosts()
		},
		"unused hosts, long claimed hosts": func(n int) input {
			return plain(route(items(n/4, `{"host":"#`+strings.Repeat(".bc", 80)+`#"}`))).with(func(_ *output.Built, s *preview.Settings) {
				s.Hosts = map[string]string{}
				for _, host := range numbered(10, strings.Repeat("xy.", 80)+"#") {
					s.Hosts[host] = "a"
				}
			})
		},
		"long labels in hosts, filled texts": func(n int) input {
			return plain(route(items(n, `{"host":"#`+strings.Repeat("a", 70)+`.test"}`))).filled(numbered(n, "x#"))
		},
		"a long name, filled texts": func(n int) input {
			return plain(resource("v1", "Pod", strings.Join(numbered(n, "#"), "-"), `"spec":{}`)).filled(numbered(n, "#"))
		},
		"an invalid name, secrets": func(n int) input {
			return plain(resource("v1", "Pod", items(n, "word#"), `"spec":{}`)).with(func(b *output.Built, _ *preview.Settings) { b.Secrets = numbered(n, "secret-#") })
		},
		"DNS names, filled texts and hosts": func(n int) input {
			records := resource("externaldns.k8s.io/v1", "DNSEndpoint", "d", `"spec":{"endpoints":[`+items(n, `{"dnsName":"d#.test"}`)+`]}`)
			return plain(records, custom(`[`+items(n, `"o#"`)+`]`)).filled(numbered(n, "f#")).detached().with(func(_ *output.Built, s *preview.Settings) {
				s.Hosts = map[string]string{}
				for _, host := range numbered(n, "o#") {
					s.Hosts[host] = "n" + host
				}
			})
		},
		"kept names, resources": func(n int) input {
			return plain(numbered(n, resource("v1", "Pod", "p#", `"spec":{}`))...).shrunk().with(func(_ *output.Built, s *preview.Settings) { s.Keep = numbered(n, "Pod/q#") })
		},
		"replicas, workloads": func(n int) input {
			return plain(numbered(n/8, resource("apps/v1", "Deployment", "d#", `"spec":{"replicas":2}`))...).shrunk().with(func(_ *output.Built, s *preview.Settings) {
				s.Replicas = map[string]string{}
				for _, name := range numbered(n/8, "other#") {
					s.Replicas[name] = "2"
				}
			})
		},
		"namespaces, texts": func(n int) input {
			return plain(custom(`[` + items(n, `"Text #"`) + `]`)).detached(numbered(n, "ns#")...)
		},
		"namespaces, middlewares": func(n int) input {
			annotated := `{"kind":"X","metadata":{"name":"x","annotations":{"router.middlewares":"` + items(n, "shop-#") + `"}}}`
			return plain(annotated).detached(numbered(n, strings.Repeat("n", 40)+"#")...)
		},
		"references, namesakes": func(n int) input {
			namesakes := numbered(n, `{"kind":"K#","metadata":{"name":"a","namespace":"away"}}`)
			return plain(namesakes...).and(custom(`[` + items(n, `{"name":"a","namespace":"shop"}`) + `]`)).detached()
		},
		"references, operators": func(n int) input {
			clusters := numbered(n, resource("elasticsearch.k8s.elastic.co/v1", "Elasticsearch", "e#", `"spec":{}`))
			return plain(clusters...).and(custom(`[` + items(n, `"e#-es-http.shop.svc"`) + `]`)).detached()
		},
		"references, a long key": func(n int) input {
			return plain(custom(fmt.Sprintf(`{%q:[%s]}`, long(n), items(n, `{"namespace":"shop"}`)))).detached()
		},
		"addresses, a long key": func(n int) input {
			return plain(service, custom(fmt.Sprintf(`{%q:%q}`, long(n), items(n/4, "web.shop")))).detached()
		},
		"addresses, depth": func(n int) input {
			return plain(service, custom(nested(n, `[`+items(n, `"web.shop"`)+`]`))).detached()
		},
		"identities, depth": func(n int) input {
			return plain(custom(nested(n, `{"annotations":{`+items(n, `"vault.hashicorp.com/#":"a"`)+`}}`))).detached()
		},
		"identities, a long kind": func(n int) input {
			return plain(resource("v1", long(n), "x", `"podAnnotations":{`+items(n, `"vault.hashicorp.com/#":"a"`)+`}`)).detached()
		},
		"unfilled references, depth": func(n int) input {
			return plain(resource("v1", "Pod", "p", `"spec":`+nested(n, `[`+items(n, `{"name":"${A#}"}`)+`]`)))
		},
		"values at every depth": func(n int) input {
			return plain(route("{}"), custom(strings.Repeat(`[`+items(20, "[1]")+`,`, n)+"1"+strings.Repeat("]", n))).hosts()
		},
		"removed items, items that stay": func(n int) input {
			return plain(resource("v1", "Service", "s", `"spec":{"externalIPs":[`+items(4*n, `"1"`)+","+items(4*n, `""`)+`]}`)).detached()
		},
		"domains, hosts": func(n int) input {
			certificate := resource("cert-manager.io/v1", "Certificate", "c", `"spec":{"dnsNames":[`+items(n, `"d#.test"`)+`]}`)
			return plain(certificate, route(items(n, `{"host":"h#.`+strings.Repeat("a", 40)+`.test"}`))).shared("wildcard")
		},
		"names of Jobs, resources of a rule": func(n int) input {
			role := resource("rbac.authorization.k8s.io/v1", "Role", "r", `"rules":[{"resourceNames":[`+items(n, `"j"`)+`],"resources":[`+items(n, `"r#"`)+`]}]`)
			return plain(role, resource("batch/v1", "Job", "j", `"spec":{}`)).detached()
		},
		"subjects, a long prefix": func(n int) input {
			binding := resource("rbac.authorization.k8s.io/v1", "RoleBinding", "b", `"subjects":[`+items(n, `{"kind":"ServiceAccount","name":"a","namespace":"shop"}`)+`]`)
			return plain(binding).moved().with(func(b *output.Built, _ *preview.Settings) { b.Move.Prefix = long(n) })
		},
		"versions, a long group": func(n int) input {
			spec := fmt.Sprintf(`"spec":{"group":%q,"names":{"kind":"X"},"versions":[%s]}`, long(n), items(n, `{"name":"v#"}`))
			return plain(resource("apiextensions.k8s.io/v1", "CustomResourceDefinition", "c", spec)).moved()
		},
		"a long generated name, a long text": func(n int) input {
			hash := manifest.Hash(manifest.HashInput(manifest.Object{"kind": "ConfigMap", "data": map[string]any{"a": "shop.test"}}))
			return plain(resource("v1", "ConfigMap", long(n)+"-"+hash, `"data":{"a":"shop.test"}`), custom(`"`+long(2*n)+`-"`)).hosts()
		},
		"Services, workloads": func(n int) input {
			return plain(numbered(n/4, workload("d#", `{"args":["d#:1"]}`))...).and(numbered(n/4, selecting("d#", "d#"))...).sparse()
		},
		"readers, addresses in a file": func(n int) input {
			file := resource("v1", "ConfigMap", "c", `"data":{"a":"`+items(n, "s#:1")+`"}`)
			readers := numbered(n/4, workload("d#", `{"envFrom":[{"configMapRef":{"name":"c"}}],"env":[{"valueFrom":{"configMapKeyRef":{"name":"c","key":"a"}}}]}`))
			return plain(file).and(readers...).and(numbered(n, selecting("s#", "w"))...).sparse()
		},
		"users, makers of one Secret": func(n int) input {
			makers := numbered(n/4, resource("external-secrets.io/v1", "ExternalSecret", "e#", `"spec":{"target":{"name":"s"}}`))
			return plain(makers...).and(numbered(n/4, workload("d#", `{"envFrom":[{"secretRef":{"name":"s"}}]}`))...).sparse()
		},
		"listed names, workloads": func(n int) input {
			return plain(numbered(n/4, workload("d#", "{}"))...).sparse().with(func(_ *output.Built, s *preview.Settings) { s.Only = numbered(n/4, "d#") })
		},
		"pods' addresses, a long key": func(n int) input {
			return plain(resource("v1", "ConfigMap", "c", fmt.Sprintf(`"data":{%q:%q}`, long(n), items(n, "w w-0.w")))).sparse()
		},
		"huge quantities": func(n int) input {
			return plain(custom(`{"containers":[` + items(n, `{"resources":{"limits":{"cpu":"1e999999999","memory":"9e99"}}}`) + `]}`)).capped()
		},
	}
}

// growers are inputs that the parameters multiply, or that cost most for their size.
func growers() map[string]func(n int) input {
	repeated := func(n int, item string) string { return strings.TrimSuffix(strings.Repeat(item+",", n), ",") }
	annotated := func(key, value string) string {
		return fmt.Sprintf(`{"kind":"X","metadata":{"name":"x","annotations":{%q:%q}}}`, key, value)
	}
	longHost := func(_ *output.Built, s *preview.Settings) {
		s.Hosts = map[string]string{"b": strings.Repeat("a.", 125) + "a"}
	}
	longNamespace := func(_ *output.Built, s *preview.Settings) { s.Namespace = strings.Repeat("n", 63) }
	generated := func(kind, content string) string {
		hash := manifest.Hash(manifest.HashInput(manifest.Object{"kind": kind, "data": map[string]any{"a": content}}))
		encoded, _ := manifest.Encode(content)
		return resource("v1", kind, "g-"+hash, `"data":{"a":`+encoded+`}`)
	}
	service := resource("v1", "Service", "w", `"spec":{}`)
	return map[string]func(int) input{
		"empty mappings": func(n int) input { return plain(custom(`[` + repeated(n, "{}") + `]`)) },
		"small mappings": func(n int) input { return plain(custom(`[` + repeated(n, `{"":{"":1}}`) + `]`)) },
		"numbers":        func(n int) input { return plain(custom(`[` + repeated(n, "0.5") + `]`)) },
		"deep lists":     func(n int) input { return plain(custom(strings.Repeat("[", n) + strings.Repeat("]", n))) },
		"tiny resources": func(n int) input { return plain(numbered(n, `{"kind":"#"}`)...).with(longNamespace) },
		"labels":         func(n int) input { return plain(`{"metadata":{"labels":{` + items(n, `"a.#":"b.#"`) + `}}}`) },
		"a long host":    func(n int) input { return plain(custom(`"` + repeated(8*n, "b") + `"`)).with(longHost) },
		"a host, encoded": func(n int) input {
			return plain(generated("Secret", manifest.EncodeData(repeated(8*n, "b")))).with(longHost)
		},
		"an escaped file": func(n int) input {
			return plain(service, generated("ConfigMap", repeated(n, "shop.test <w.shop.svc>")))
		},
		"an encoded file": func(n int) input {
			return plain(service, generated("Secret", manifest.EncodeData(repeated(n, "shop.test w.shop.svc"))))
		},
		"capitals":    func(n int) input { return plain(service, custom(`"shop.test `+repeated(8*n, "A.B")+`"`)) },
		"assignments": func(n int) input { return plain(service, custom(`"`+repeated(n, "h=w.shop")+`"`)) },
		"a long namespace": func(n int) input {
			return plain(custom(`"` + repeated(n, "*.a.svc") + `"`)).detached("a").with(longNamespace)
		},
		"affinities": func(n int) input {
			term := `{"podAffinityTerm":{"labelSelector":{"matchExpressions":[{"values":[` + items(n, `"#"`) + `]}]}}}`
			pod := `{"spec":{"affinity":{"podAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":[` + term + `]}}}}`
			return plain(resource("batch/v1", "CronJob", "c", `"spec":{"jobTemplate":{"spec":{"template":`+pod+`}}}`))
		},
		"bare hosts": func(n int) input {
			return plain(resource("gateway.networking.k8s.io/v1", "HTTPRoute", "r", `"spec":{"hostnames":[`+items(n, `"#"`)+`]}`)).hosts()
		},
		"unused hosts": func(n int) input {
			hosts := items(n, `"#`+strings.Repeat("A", 30)+`"`)
			return plain(resource("gateway.networking.k8s.io/v1", "HTTPRoute", "r", `"spec":{"hostnames":[`+hosts+`]}`)).with(func(_ *output.Built, s *preview.Settings) {
				s.Hosts = map[string]string{}
				for _, host := range numbered(10, strings.Repeat("b", 34)+"#") {
					s.Hosts[host] = "a"
				}
			})
		},
		"listeners": func(n int) input {
			gateway := resource("gateway.networking.k8s.io/v1", "Gateway", "g", `"spec":{"listeners":[`+repeated(n, `{"tls":{}}`)+`]}`)
			return plain(gateway).shared(strings.Repeat("s", 253))
		},
		"limits": func(n int) input {
			return plain(custom(`{"containers":[` + repeated(n, `{"resources":{"limits":{"cpu":9,"memory":9e9}}}`) + `]}`)).capped()
		},
		"a limit that is a text": func(n int) input {
			inner := `{"containers":[{"resources":{"limits":{"cpu":"` + strings.Repeat("x", 50*n) + `"}}}]}`
			return plain(resource("postgresql.cnpg.io/v1", "Cluster", "c", `"spec":{"resources":{"limits":{"cpu":`+inner+`}}}`)).capped()
		},
		"pull secrets": func(n int) input {
			return plain(resource("v1", "Pod", "p", `"spec":{"imagePullSecrets":[`+items(n, `"#"`)+`]}`))
		},
		"hooks":     func(n int) input { return plain(annotated(manifest.HelmHook, repeated(n, "a"))) },
		"DNS names": func(n int) input { return plain(annotated("external-dns.kubernetes.io/hostname", items(n, "A#"))) },
		"mentions of a Job": func(n int) input {
			waiter := custom(`{"containers":[{"args":["` + repeated(n, "job j") + `"]}]}`)
			return plain(waiter, resource("batch/v1", "Job", "j", `"spec":{}`))
		},
		"accounts": func(n int) input {
			prefix := strings.Repeat("p", 250)
			binding := resource("v1", "B", "b", `"subjects":[`+repeated(n, `{"kind":"ServiceAccount","name":"a","namespace":"shop"}`)+`]`)
			return plain(binding, resource("v1", "ServiceAccount", prefix+"a", `"x":1`)).moved().with(func(b *output.Built, _ *preview.Settings) { b.Move.Prefix = prefix })
		},
		"generated names": func(n int) input {
			return plain(numbered(n, strings.Replace(generated("ConfigMap", "shop.test"), `"g-`, `"#`+strings.Repeat("g", 100)+"-", 1))...)
		},
		"secrets with many lines": func(n int) input {
			return plain(numbered(10, resource("v1", "Pod", "#"+strings.Repeat("ab...", 200), `"x":1`))...).with(func(b *output.Built, _ *preview.Settings) {
				b.Secrets = []string{strings.Join(numbered(n, "A:#"), "\n"), strings.Repeat("QUJD", 10*n)}
			})
		},
		"selectors that match every pod": func(n int) input {
			pods := numbered(n/8, `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p#","labels":{"app":"w"}}}`)
			return plain(pods...).and(numbered(n/8, selecting("s#", "w"))...).sparse()
		},
		"pods' addresses": func(n int) input {
			return plain(generated("Secret", manifest.EncodeData(repeated(8*n, "a-0.w")))).sparse().with(func(b *output.Built, s *preview.Settings) {
				s.Baseline = strings.Repeat("b", 63)
				b.Move.From, b.Move.OverlayPrefix = s.Baseline, strings.Repeat("p", 50)
			})
		},
		"calls": func(n int) input {
			return plain(selecting("x", "w"), workload("d", `{"args":["`+repeated(4*n, "w:1 x:1")+`"]}`)).sparse()
		},
		"bare words in a list": func(n int) input {
			return plain(resource("v1", "ConfigMap", "c", `"data":{"a":"`+strings.Repeat(`- w\nw w\n`, 2*n)+`"}`)).sparse()
		},
		"counted pods' addresses": func(n int) input {
			return plain(generated("Secret", manifest.EncodeData(repeated(8*n, "-$i.w:1 -{1}.w:1")))).sparse()
		},
		"selectors that match a part of every pod": func(n int) input {
			pods := numbered(n/8, `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p#","labels":{"app":"w"}}}`)
			routes := numbered(n/8, resource("networking.istio.io/v1", "VirtualService", "r#", `"spec":{"hosts":["s#"]}`))
			return plain(pods...).and(routes...).and(numbered(n/8, resource("v1", "Service", "s#", `"spec":{"selector":{"app":"w","x":"y"}}`))...).sparse()
		},
		"keys of data": func(n int) input {
			return plain(resource("v1", "ConfigMap", "c", `"data":{`+items(n, `"#":"w:1"`)+`}`)).sparse()
		},
		"hosts that become pods' addresses": func(n int) input {
			return plain(custom(`"` + repeated(8*n, "b") + `"`)).sparse().with(func(_ *output.Built, s *preview.Settings) {
				s.Hosts, s.Baseline = map[string]string{"b": "a-0.w"}, strings.Repeat("b", 63)
			})
		},
		"pods' labels": func(n int) input {
			return plain(`{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p","labels":{` + items(n, `"#":""`) + `}}}`).sparse()
		},
		"made Services": func(n int) input {
			return plain(numbered(n, resource("postgresql.cnpg.io/v1", "Cluster", "c#", `"x":1`))...).sparse()
		},
		"a long filled file": func(n int) input {
			return plain(route(items(n, `{"host":"#"}`))).filled([]string{items(n, "#"), repeated(8*n, "A")})
		},
	}
}
