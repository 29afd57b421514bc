package preview_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/build/output"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

func documents(resources ...string) string { return strings.Join(resources, "\n---\n") }

// deployed returns a Deployment that has the label app, and that spec for its pods.
func deployed(name, podSpec string) string {
	return fmt.Sprintf("{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {template: {metadata: {labels: {app: %[1]s}}, spec: {%s}}}}", name, podSpec)
}

func serviceFor(name, app string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {selector: {app: %s}, ports: [{port: 80}]}}", name, app)
}

// served is a Deployment behind a Service of its name.
func served(name, podSpec string) string {
	return documents(deployed(name, podSpec), serviceFor(name, name))
}

func withVariable(name, value string) string {
	return fmt.Sprintf("containers: [{env: [{name: %s, value: %q}]}]", name, value)
}

func runOnly(t *testing.T, built output.Built, resources, listed string, more ...string) []manifest.Object {
	t.Helper()
	result, err := run(t, built, resources, append(more, "only="+listed, "baseline=staging")...)
	if err != nil {
		t.Fatal(err)
	}
	objects, err := manifest.DecodeAll(result.Manifests)
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

// left names what stays, apart from Services, in order.
func left(objects []manifest.Object) string {
	var names []string
	for _, object := range objects {
		if id := manifest.Identify(object); !id.Is("", "Service") {
			names = append(names, strings.TrimPrefix(id.String(), "Deployment/"))
		}
	}
	return strings.Join(names, " ")
}

func TestWhatCountsAsACall(t *testing.T) {
	for _, c := range []struct {
		variable, value string
		isCall          bool
	}{
		{"A", "mail:25", true},
		{"A", "https://mail/send", true},
		{"A", "dns:///mail:25", true},
		{"A", "smtp://user:pw@mail", true},
		{"A", "other:1,MAIL:25", true},
		{"A", "mail.pr-7:25", true},
		{"A", "mail.pr-7.svc", true},
		{"A", "mail.pr-7.svc.cluster.local.", true},
		{"A", "mail.$(NAMESPACE).svc", true},
		{"A", "mail-0.mail", true},
		{"A", "_smtp._tcp.mail", true},
		{"A", "mail:25/v1/letters:send", true},
		{"A", "$(MAIL_SERVICE_HOST)", true},
		{"SMTP_HOST", "mail", true},
		{"MAIL_SERVICE", "mail", true},
		{"MAIL_SERVICE_NAME", "mail", true},
		{"A", "upstream a { server mail; }", true},
		{"A", "until nc -z -w 2 mail 25; do sleep 1; done", true},
		{"A", "mail:$(PORT)", true},
		{"A", "mail:${PORT}/send", true},
		{"SMTP_HOST_2", "mail", true},
		{"hostOfSmtp", "mail", true},
		{"SERVICE_SMTP", "mail", true},
		{"A", "[OUTPUT]\n  Name smtp\n  Host mail\n", true},
		{"A", "<smtp><host>mail</host></smtp>", true},
		{"A", "port: 25\nhosts:\n  - other\n  - 'mail'\n", true},
		{"A", "{\n  \"servers\": [\n    \"other\",\n    \"mail\"\n  ]\n}", true},
		{"A", "hosts:\n  - other\nqueues:\n  - mail\n", false},
		{"A", "<queue>mail</queue>", false},
		{"GHOST_QUEUE", "mail", false},
		{"QUEUE", "mail", false},
		{"A", "send mail to all", false},
		{"A", "email:25", false},
		{"A", "mail.example.com:25", false},
		{"A", "https://example.mail/", false},
		{"A", "mail.other.svc", false},
		{"API_URL", "https://example.com/mail", false},
		{"FROM_ADDRESS", "mail@example.com", false},
		{"DB_URL", "mail://example.com", false},
		{"DB_URL", "postgres://mail:pw@example.com", false},
		{"A", "MAIL_SERVICE_HOST", false},
	} {
		got := left(runOnly(t, output.Built{}, documents(served("api", withVariable(c.variable, c.value)), served("mail", "")), "mail"))
		if (got == "api mail") != c.isCall {
			t.Errorf("%s=%s leaves %s", c.variable, c.value, got)
		}
	}
}

func TestACallerReadsOnlySomeKeys(t *testing.T) {
	const data = `{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {url: "http://mail", word: mail, other: x}}
---
{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {url: aHR0cDovL21haWw=}}
---
{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: e}, spec: {target: {template: {data: {url: "smtp://{{.pw}}@mail:25"}}}}}`
	for podSpec, isCall := range map[string]bool{
		"containers: [{envFrom: [{configMapRef: {name: c}}]}]":                                      true,
		"initContainers: [{envFrom: [{secretRef: {name: s}}]}]":                                     true,
		"containers: [{env: [{name: A, valueFrom: {configMapKeyRef: {name: c, key: url}}}]}]":       true,
		"containers: [{env: [{name: A, valueFrom: {configMapKeyRef: {name: c, key: other}}}]}]":     false,
		"containers: [{env: [{name: A, valueFrom: {configMapKeyRef: {name: c, key: word}}}]}]":      false,
		"containers: [{env: [{name: A_HOST, valueFrom: {configMapKeyRef: {name: c, key: word}}}]}]": true,
		"containers: [{env: [{name: A, valueFrom: {secretKeyRef: {name: e, key: url}}}]}]":          true,
		"containers: [{env: [{name: A, valueFrom: {secretKeyRef: {name: elsewhere, key: url}}}]}]":  false,
		"volumes: [{secret: {secretName: s}}]":                                                      true,
		"volumes: [{projected: {sources: [{configMap: {name: c, items: [{key: url, path: u}]}}]}}]": true,
		"volumes: [{configMap: {name: c, items: [{key: other, path: o}]}}]":                         false,
		"containers: [{command: [wait, --host, mail]}]":                                             true,
	} {
		got := left(runOnly(t, output.Built{}, documents(served("api", podSpec), served("mail", ""), data), "mail"))
		if strings.HasPrefix(got, "api ") != isCall {
			t.Errorf("%s leaves %s", podSpec, got)
		}
	}
}

func TestWhichWorkloadsStay(t *testing.T) {
	const (
		istio   = "{apiVersion: networking.istio.io/v1, kind: VirtualService, metadata: {name: r}, spec: {%s http: [{route: [{destination: {%s}}]}]}}"
		gateway = "{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: r}, spec: {parentRefs: [{%s}], rules: [{backendRefs: [{name: %s}]}]}}"
		knative = "{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: k, labels: {%s}}}"
		canary  = "{apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: c}, spec: {targetRef: {kind: Deployment, name: api}, service: {port: 80}}}"
		local   = "networking.knative.dev/visibility: cluster-local"
		alias   = "{apiVersion: v1, kind: Service, metadata: {name: alias}, spec: {type: ExternalName, externalName: %s.pr-7.svc.cluster.local}}"
	)
	for name, c := range map[string]struct{ more, parameter, want string }{
		"nothing else":                     {"", "", "mail"},
		"a LoadBalancer":                   {"{apiVersion: v1, kind: Service, metadata: {name: open}, spec: {type: LoadBalancer, selector: {app: web}}}", "shrink=true", "mail web"},
		"a Gateway's route":                {fmt.Sprintf(gateway, "name: g", "web"), "", "mail web HTTPRoute/r"},
		"a route to an alias":              {documents(fmt.Sprintf(gateway, "name: g", "alias"), fmt.Sprintf(alias, "web")), "", "mail web HTTPRoute/r"},
		"a Service's route":                {fmt.Sprintf(gateway, "kind: Service, name: web", "web"), "", "mail"},
		"a Service's route that stays":     {fmt.Sprintf(gateway, "kind: Service, name: mail", "web"), "", "mail web HTTPRoute/r"},
		"Istio's route that stays":         {fmt.Sprintf(istio, "hosts: [mail],", "host: web"), "", "mail VirtualService/r"},
		"a route for outside and the mesh": {fmt.Sprintf(istio, "hosts: [web], gateways: [mesh, g],", "host: other"), "", "mail VirtualService/r"},
		"a route for an outside host too":  {fmt.Sprintf(istio, "hosts: [web, example.com],", "host: web"), "", "mail VirtualService/r"},
		"Istio's delegate":                 {fmt.Sprintf(istio, "", "host: web"), "", "mail web VirtualService/r"},
		"NGINX's subroutes": {
			"{apiVersion: k8s.nginx.org/v1, kind: VirtualServerRoute, metadata: {name: r}, spec: {upstreams: [{service: web}]}}", "", "mail web VirtualServerRoute/r",
		},
		"a stream of APISIX": {
			"{apiVersion: apisix.apache.org/v2, kind: ApisixRoute, metadata: {name: r}, spec: {stream: [{backend: {serviceName: web}}]}}", "", "mail web ApisixRoute/r",
		},
		"a kept autoscaler": {
			"{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: x}, spec: {scaleTargetRef: {kind: Deployment, name: web}}}",
			"keep=HorizontalPodAutoscaler/x", "mail web HorizontalPodAutoscaler/x",
		},
		"Flagger, not called":     {documents(deployed("api", ""), canary), "", "mail"},
		"Flagger, a caller":       {documents(deployed("api", withVariable("A", "mail:25")), canary), "", "mail api Canary/c"},
		"Flagger, called":         {documents(deployed("api", ""), canary, served("ui", withVariable("A", "mail:25 api:80"))), "", "mail api Canary/c ui"},
		"Flagger, behind a route": {documents(deployed("api", ""), canary, fmt.Sprintf(gateway, "name: g", "api")), "", "mail api Canary/c HTTPRoute/r"},
		"Flagger, with a route of its own": {
			documents(deployed("api", ""), strings.Replace(canary, "port: 80", "gatewayRefs: [{name: g}]", 1)), "", "mail api Canary/c",
		},
		"Istio's gateway":       {fmt.Sprintf(istio, "gateways: [g],", "host: web.pr-7.svc.cluster.local"), "", "mail web VirtualService/r"},
		"Istio's mesh":          {fmt.Sprintf(istio, "hosts: [web],", "host: web"), "", "mail"},
		"a mesh that redirects": {fmt.Sprintf(istio, "hosts: [web],", "host: mail"), "", "mail web VirtualService/r"},
		"a subset": {
			documents(fmt.Sprintf(istio, "hosts: [mail],", "host: mail, subset: v2"), strings.Replace(deployed("mail", ""), "name: mail", "name: mail-v2", 1)),
			"", "mail VirtualService/r mail-v2",
		},
		"a second workload behind a Service": {strings.Replace(deployed("mail", ""), "name: mail", "name: mail-v2", 1), "", "mail"},
		"Emissary":                           {"{apiVersion: getambassador.io/v2, kind: Mapping, metadata: {name: r}, spec: {service: web}}", "", "mail web Mapping/r"},
		"Traefik's weights": {
			"{apiVersion: traefik.io/v1alpha1, kind: TraefikService, metadata: {name: r}, spec: {weighted: {services: [{name: web}]}}}", "", "mail web TraefikService/r",
		},
		"Traefik's fallback": {
			"{apiVersion: traefik.io/v1alpha1, kind: TraefikService, metadata: {name: r}, spec: {failover: {fallback: {name: web}}}}", "", "mail web TraefikService/r",
		},
		"an action of AWS": {
			`{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: r, annotations: {alb.ingress.kubernetes.io/actions.a: '{"serviceName":"web"}'}}}`,
			"", "mail web Ingress/r",
		},
		"Knative, open":             {fmt.Sprintf(knative, ""), "", "mail Service/k"},
		"Knative, not called":       {fmt.Sprintf(knative, local), "", "mail"},
		"Knative, called":           {documents(fmt.Sprintf(knative, local), deployed("job", withVariable("A", "http://k"))), "keep=Deployment/job", "mail Service/k job"},
		"a caller through an alias": {documents(fmt.Sprintf(alias, "mail"), served("api", withVariable("A", "alias:25"))), "", "mail api"},
		"a caller with no Service":  {deployed("load", withVariable("A", "mail:25")), "", "mail"},
		"callers in a circle":       {documents(served("a", withVariable("A", "b:1 mail:1")), served("b", withVariable("A", "a:1"))), "", "mail a b"},
		"the kubelet's variable":    {served("api", withVariable("A", "mail:1 $(WEB_SERVICE_HOST)")), "", "mail web api"},
		"a kept workload":           {"", "keep=Deployment/web", "mail web"},
		"a kept Service":            {"", "keep=Service/web", "mail web"},
		"a Rollout of it": {
			"{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: r}, spec: {workloadRef: {kind: Deployment, name: mail}}}", "", "mail Rollout/r",
		},
		"a namesake in another namespace": {
			strings.ReplaceAll(served("api", withVariable("A", "mail:25")), "{name: api}", "{name: api, namespace: other}"), "", "mail",
		},
		"a caller in another namespace": {
			strings.ReplaceAll(served("api", withVariable("A", "mail.pr-7:25")), "{name: api}", "{name: api, namespace: other}"), "", "mail api",
		},
	} {
		resources, parameters := []string{served("mail", ""), served("web", "")}, strings.Fields(c.parameter)
		if c.more != "" {
			resources = append(resources, c.more)
		}
		if got := left(runOnly(t, output.Built{}, documents(resources...), "mail", parameters...)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestWhatGoesWithAWorkload(t *testing.T) {
	const (
		uses     = "serviceAccountName: x, volumes: [{secret: {secretName: x}}, {persistentVolumeClaim: {claimName: x}}], containers: [{args: ['x-rw:5432', 'x-kafka-bootstrap:9092']}]"
		account  = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: x}}"
		secret   = "{apiVersion: v1, kind: Secret, metadata: {name: x}}"
		role     = "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: x}}"
		binding  = "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: x}, roleRef: {kind: Role, name: x}, subjects: [{kind: ServiceAccount, name: x}%s]}"
		policy   = "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: x}, spec: {podSelector: {%s}}}"
		claim    = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: x}}"
		database = "{apiVersion: postgresql.cnpg.io/v1, kind: Database, metadata: {name: d}, spec: {cluster: {name: x}}}"
		cluster  = "{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: x}}"
	)
	for name, c := range map[string]struct{ resources, want string }{
		"a Secret":              {secret, ""},
		"a claim":               {claim, ""},
		"what makes its Secret": {"{apiVersion: bitnami.com/v1alpha1, kind: SealedSecret, metadata: {name: x}}", ""},
		"its database":          {cluster, ""},
		"its role":              {documents(account, role, fmt.Sprintf(binding, "")), ""},
		"a role that a group has too": {
			documents(account, role, fmt.Sprintf(binding, ", {kind: Group, name: g}")), "Role/x RoleBinding/x",
		},
		"an autoscaler": {"{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: x}, spec: {scaleTargetRef: {kind: Deployment, name: web}}}", ""},
		"KEDA's":        {"{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: x}, spec: {scaleTargetRef: {name: web}}}", ""},
		"another's autoscaler": {
			"{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: x}, spec: {scaleTargetRef: {name: mail}}}", "ScaledObject/x",
		},
		"a budget":               {"{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: x}, spec: {selector: {matchLabels: {app: web}}}}", ""},
		"its policy":             {fmt.Sprintf(policy, "matchLabels: {app: web}"), ""},
		"a shared policy":        {fmt.Sprintf(policy, "matchExpressions: [{key: app, operator: Exists}]"), "NetworkPolicy/x"},
		"the namespace's policy": {fmt.Sprintf(policy, ""), "NetworkPolicy/x"},
		"what nobody uses":       {"{apiVersion: v1, kind: ConfigMap, metadata: {name: x}}", "ConfigMap/x"},
		"a kept Secret":          {"{apiVersion: v1, kind: Secret, metadata: {name: x, annotations: {kustomize-preview/keep: 'true'}}}", "Secret/x"},
		"a Secret that a custom resource names": {
			documents(secret, "{apiVersion: x.test/v1, kind: X, metadata: {name: z}, spec: {login: x}}"), "Secret/x X/z",
		},
		"a claim that a custom resource names": {documents(claim, "{apiVersion: x.test/v1, kind: X, metadata: {name: z}, spec: {sourcePVC: x}}"), "PersistentVolumeClaim/x X/z"},
		"a claim and an autoscaler that have a port's name": {
			documents(claim, "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: x}, spec: {scaleTargetRef: {kind: Deployment, name: web}}}",
				"{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: z}, spec: {endpoints: [{port: x}]}}"), "ServiceMonitor/z",
		},
		"a custom resource that is about it": {"{apiVersion: x.test/v1, kind: X, metadata: {name: z}, spec: {targetRef: {kind: Deployment, name: web}}}", ""},
		"the token of its account": {
			documents(account, "{apiVersion: v1, kind: Secret, metadata: {name: t, annotations: {kubernetes.io/service-account.name: x}}}"), "",
		},
		"the account of a kept token": {
			documents(account, "{apiVersion: v1, kind: Secret, metadata: {name: t, annotations: {kubernetes.io/service-account.name: x, kustomize-preview/keep: 'true'}}}"),
			"ServiceAccount/x Secret/t",
		},
		"a Secret that an Ingress's annotation names": {
			documents(secret, "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: i, annotations: {nginx.ingress.kubernetes.io/auth-tls-secret: pr-7/x}}}"),
			"Secret/x Ingress/i",
		},
		"the default account, which pods use without naming it": {
			documents("{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}", deployed("job", "serviceAccountName: default")), "ServiceAccount/default",
		},
		"the Gateway that orders its certificate": {
			"{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: g, annotations: {cert-manager.io/cluster-issuer: c}}, spec: {listeners: [{tls: {certificateRefs: [{name: x}]}}]}}",
			"Gateway/g",
		},
		"a mesh's route that has the name of its certificate's Secret": {
			documents("{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: c}, spec: {secretName: x}}",
				"{apiVersion: networking.istio.io/v1, kind: VirtualService, metadata: {name: x}, spec: {hosts: [example.com]}}"), "VirtualService/x",
		},
		"the parts of its database": {documents(cluster, database), ""},
		"its Kafka, with the topics": {
			documents("{apiVersion: kafka.strimzi.io/v1, kind: Kafka, metadata: {name: x}}",
				"{apiVersion: kafka.strimzi.io/v1, kind: KafkaTopic, metadata: {name: t, labels: {strimzi.io/cluster: x}}}"), "",
		},
		"a Secret that has a custom resource's name": {documents(secret, "{apiVersion: x.test/v1, kind: X, metadata: {name: x}}"), "X/x"},
		"the route that orders its certificate": {
			"{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: i, annotations: {cert-manager.io/cluster-issuer: c}}, spec: {tls: [{secretName: x}]}}", "Ingress/i",
		},
	} {
		got := left(runOnly(t, output.Built{}, documents(served("mail", ""), served("web", uses), c.resources), "mail"))
		if want := strings.TrimSpace("mail " + c.want); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	got := left(runOnly(t, output.Built{}, documents(served("mail", uses), served("web", uses), account, secret, cluster, database), "mail"))
	if want := "mail ServiceAccount/x Secret/x Cluster/x Database/d"; got != want {
		t.Errorf("what both use: got %s, want %s", got, want)
	}
}

func TestAServiceBecomesAnAlias(t *testing.T) {
	const service = "{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {%s ports: [{name: sql, port: 5432}]}}"
	const outside = "{apiVersion: v1, kind: Service, metadata: {name: outside}, spec: {selector: {app: unknown}}}"
	headless := fmt.Sprintf(service, "clusterIP: None, publishNotReadyAddresses: true, ipFamilyPolicy: SingleStack, selector: {app: db},")
	result, err := run(t, output.Built{}, documents(deployed("web", ""), deployed("db", ""), headless, outside), "only=web", "baseline=staging")
	wantManifests(t, result, err, documents(deployed("web", ""), fmt.Sprintf(service, "type: ExternalName, externalName: db.staging.svc.cluster.local,"), outside))
}

func TestAServiceMaySelectByLabelsThatPodsGetLater(t *testing.T) {
	set := strings.Replace(deployed("db", ""), "Deployment", "StatefulSet", 1)
	for selector, isOfDB := range map[string]bool{
		"statefulset.kubernetes.io/pod-name: db-0":          true,
		"app: db, statefulset.kubernetes.io/pod-name: db-1": true,
		"app: db, role: primary":                            true,
		"statefulset.kubernetes.io/pod-name: other-0":       false,
		"app: other, role: primary":                         false,
		"role: primary":                                     false,
	} {
		service := "{apiVersion: v1, kind: Service, metadata: {name: primary}, spec: {selector: {" + selector + "}}}"
		objects := runOnly(t, output.Built{}, documents(service, deployed("web", ""), set), "web")
		if got := manifest.Text(objects[0], "spec", "externalName"); (got != "") != isOfDB {
			t.Errorf("the Service for %s leads to %q", selector, got)
		}
		got := left(runOnly(t, output.Built{}, documents(service, served("web", withVariable("A", "primary:1")), set), "db"))
		if (got == "web StatefulSet/db") != isOfDB {
			t.Errorf("the Service for %s leaves %s", selector, got)
		}
	}
}

func TestTheAddressesOfSinglePodsMove(t *testing.T) {
	const moved = "db-0.db.staging.svc.cluster.local"
	for old, want := range map[string]string{
		"db-0.db:1,db-0.db:2":                      moved + ":1," + moved + ":2",
		"tcp://db-0.db.pr-7/x":                     "tcp://" + moved + "/x",
		"db-0.db.pr-7.svc.cluster.local":           moved,
		"db-0.db.$(NAMESPACE).svc.cluster.local:1": moved + ":1",
		"db-0.db.${NAMESPACE}:1":                   moved + ":1",
		"_sql._tcp.db.pr-7.svc":                    "_sql._tcp.db.staging.svc.cluster.local",
		"db-${i}.db:1 db-$(I).db.pr-7.svc":         "db-${i}.db.staging.svc.cluster.local:1 db-$(I).db.staging.svc.cluster.local",
		"db-{0...3}.db.$(NAMESPACE).svc":           "db-{0...3}.db.staging.svc.cluster.local",
		"db-$i.db:1":                               "db-$i.db.staging.svc.cluster.local:1",
		"${NAME}.db /tmp/$NAME.db":                 "${NAME}.db /tmp/$NAME.db",
		"db-0.db.pr-7.svc.example.com":             "db-0.db.pr-7.svc.example.com",
		"db:1 db.pr-7.svc":                         "db:1 db.pr-7.svc",
		"web-0.web:1":                              "web-0.web:1",
		"db-0.db.other.svc":                        "db-0.db.other.svc",
		"/var/lib/orders.db /var/lib/orders-1.db":  "/var/lib/orders.db /var/lib/orders-1.db",
	} {
		objects := runOnly(t, output.Built{}, documents(served("web", withVariable("A", old)), served("db", "")), "web")
		if got := manifest.Texts(objects[0], "spec.template.spec.containers.*.env.*.value")[0]; got != want {
			t.Errorf("%s becomes %s, want %s", old, got, want)
		}
	}
}

func TestWhatOnlyLooksLikeTheBaselinesStaysAsItIs(t *testing.T) {
	others := documents(
		deployed("web", ""),
		"{apiVersion: v1, kind: Service, metadata: {name: cloud}, spec: {type: ExternalName, externalName: db.example.com, selector: {app: db}}}",
		"{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: db-0.db, labels: {pod: db-0.db}}, spec: {dnsNames: [db-0.db]}}",
	)
	const alias = "{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {type: ExternalName, externalName: db.staging.svc.cluster.local, ports: [{port: 80}]}}"
	result, err := run(t, output.Built{}, documents(others, served("db", "")), "only=web", "baseline=staging")
	wantManifests(t, result, err, documents(others, alias))
}

func TestTheBaselineHasNoPrefixOfThePreviews(t *testing.T) {
	for name, c := range map[string]struct {
		built output.Built
		want  string
	}{
		"the parameter's":           {output.Built{Move: output.Move{}}, "db"},
		"an overlay's for previews": {output.Built{Move: output.Move{OverlayPrefix: "p-", OverlaySuffix: "-s"}}, "db"},
		"the baseline's own":        {output.Built{Move: output.Move{From: "staging", OverlayPrefix: "p-", OverlaySuffix: "-s"}}, "p-db-s"},
		"one that was replaced":     {output.Built{Move: output.Move{From: "staging", OverlayPrefix: "stg-"}}, "stg-db"},
		"one with a placeholder":    {output.Built{Move: output.Move{From: "staging", OverlayPrefix: "p-"}, Filled: []fill.Text{{Text: "p-"}}}, "db"},
	} {
		c.built.Move.Prefix, c.built.Move.Suffix = "p-", "-s"
		objects := runOnly(t, c.built, documents(deployed("p-web-s", withVariable("A", "p-db-s-0.p-db-s")), served("p-db-s", "")), "web")
		got := slices.Concat(manifest.Texts(objects[0], "spec.template.spec.containers.*.env.*.value"), manifest.Texts(objects[1], "spec.externalName"))
		if service := c.want + ".staging.svc.cluster.local"; !slices.Equal(got, []string{c.want + "-0." + service, service}) {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestOnlyRefuses(t *testing.T) {
	resources := documents(served("mail", ""), served("web", ""))
	for parameters, want := range map[string]string{
		"only=mial baseline=staging":    `no workload named "mial"; did you mean mail?`,
		"only=billing baseline=staging": "list one of mail, web",
		"only=mail":                     "parameter baseline: only needs it",
		"baseline=Staging":              "is no name of a namespace",
		"only=mail baseline=pr-7":       "pr-7 is the preview's own namespace",
	} {
		_, err := run(t, output.Built{}, resources, strings.Fields(parameters)...)
		wantError(t, err, want)
	}
	_, err := run(t, output.Built{}, strings.ReplaceAll(resources, "{name: web}", "{name: web, namespace: staging}"), "only=mail", "baseline=staging")
	wantError(t, err, "staging is the preview's own namespace")
}

func TestAnEmptyListChangesNothing(t *testing.T) {
	resources := documents(served("mail", ""), served("web", ""))
	result, err := run(t, output.Built{}, resources, "only= , ", "baseline=staging")
	wantManifests(t, result, err, resources)
}
