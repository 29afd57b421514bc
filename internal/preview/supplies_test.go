package preview_test

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build/output"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/manifesttest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/schema"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
	supplies "github.com/kustomize-preview/kustomize-preview/internal/preview/supply"
	"github.com/kustomize-preview/kustomize-preview/internal/random"
)

// Live previews have these. The values are from Python's hmac.
const (
	pinnedPassword = "4edfaadd8902a62c719b0ca413534b53"
	pinnedKey      = "ea3830aa7a0649ad79ce15629b917990"
)

const hex32 = "[0-9a-f]{32}"

// supplied is a finished preview of resources in the namespace shop.
type supplied struct {
	t       *testing.T
	objects []manifest.Object
	result  preview.Result
}

// supplyWith takes the parameters as a file has them. Env is more of what Argo CD sends.
func supplyWith(t *testing.T, resources, parameters string, env ...string) (supplied, error) {
	t.Helper()
	app, err := application.New(application.ParseEnv(append([]string{application.VarNamespace + "=previews"}, env...)))
	if err == nil {
		err = app.AddFile(&application.ParametersFile{Name: "p.yaml", Data: []byte("ownNamespace: true\n" + parameters)})
	}
	if err != nil {
		t.Fatal(err)
	}
	app.Random = random.Key(cmp.Or(app.Variables["ARGOCD_ENV_KEY"], "a-dummy-key-of-more-than-32-bytes-for-tests")).For("shop-pr-42", "previews")
	reader := &application.Reader{Origins: app.Origins, Expand: func(_, source string) (string, error) { return source, nil }}
	settings := preview.ReadSettings(app, reader)
	if reader.Err != nil {
		return supplied{}, reader.Err
	}
	settings.Explain = true
	move := output.Move{From: "shop", FreshNamespace: `{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"previews"}}`}
	result, err := preview.Run(t.Context(), output.Built{Manifests: manifesttest.JSON(t, resources), Move: move}, settings, schema.Builtin())
	objects, _ := manifest.DecodeAll(result.Manifests)
	return supplied{t, objects, result}, err
}

func supply(t *testing.T, resources, parameters string, env ...string) supplied {
	t.Helper()
	s, err := supplyWith(t, resources, parameters, env...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s supplied) all(glob string) []manifest.Object {
	return slices.DeleteFunc(slices.Clone(s.objects), func(object manifest.Object) bool {
		matched, _ := path.Match(glob, manifest.Identify(object).String())
		return !matched
	})
}

func (s supplied) one(glob string) manifest.Object {
	s.t.Helper()
	found := s.all(glob)
	if len(found) != 1 {
		s.t.Fatalf("%d resources match %s in\n%s", len(found), glob, strings.Join(s.result.Manifests, "\n"))
	}
	return found[0]
}

func (s supplied) name(glob string) string { return manifest.Identify(s.one(glob)).Name }

func (s supplied) text(glob string, patterns manifest.Patterns) string {
	s.t.Helper()
	var values []any
	for _, field := range manifest.Find(s.one(glob), patterns) {
		values = append(values, field.Value)
	}
	text, _ := manifest.Encode(values)
	return text
}

func (s supplied) want(glob string, patterns manifest.Patterns, want string) {
	s.t.Helper()
	if got := s.text(glob, patterns); got != want {
		s.t.Errorf("%s has at %s\n%s, not\n%s", glob, patterns, got, want)
	}
}

// wantSettings takes NAME=PATTERN for the container that is named app.
func (s supplied) wantSettings(glob string, wanted ...string) {
	s.t.Helper()
	containers := manifest.Containers(s.one(glob))
	container := containers[slices.IndexFunc(containers, func(container map[string]any) bool { return container["name"] == "app" })]
	for _, entry := range wanted {
		name, pattern, _ := strings.Cut(entry, "=")
		if got := manifesttest.Setting(s.objects, container, name); !manifest.MatchesWhole(pattern, got) {
			s.t.Errorf("%s of %s is %q, not %s", name, glob, got, pattern)
		}
	}
	for _, object := range s.objects {
		if text, _ := manifest.Encode(object); object["kind"] != "Secret" && regexp.MustCompile(hex32).MatchString(text) {
			s.t.Errorf("a generated value stands outside a Secret: %s", text)
		}
	}
}

// running has one container, named app, with those fields. Pod has more for its pod's spec.
func running(kind, name, container, pod string) string {
	version := map[string]string{"Job": "batch/v1"}[kind]
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {selector: {matchLabels: {app: %[3]s}}, template: {metadata: {labels: {app: %[3]s, team: a}}, "+
		"spec: {containers: [{name: app, image: shop, %s}], %s}}}}\n---\n", cmp.Or(version, "apps/v1"), kind, name, container, pod)
}

func web(container, pod string) string { return running("Deployment", "web", container, pod) }

func hookJob(name, phase, container string) string {
	return strings.Replace(running("Job", name, container, ""), "metadata: {name: "+name, "metadata: {annotations: {argocd.argoproj.io/hook: "+phase+"}, name: "+name, 1)
}

const detached = "detachFrom: [shop]\n"

func TestEveryTypeGivesItsAddress(t *testing.T) {
	s := supply(t, web("", ""), detached+`services:
  db: {type: postgres}
  a: {type: mysql, port: 3307}
  b: {type: mongodb}
  c: {type: redis}
  d: {type: rabbitmq}
  e: {type: s3, buckets: [uploads, exports]}
  f: {type: smtp, port: 587}
  g: {type: rabbitmq, database: orders}
set:
  Deployment/web/DB: ${services.db.url}
  Deployment/web/A: ${services.a.url}
  Deployment/web/B: ${services.b.url}
  Deployment/web/C: ${services.c.url}
  Deployment/web/D: ${services.d.url}
  Deployment/web/E: ${services.e.endpoint} ${services.e.bucket} ${services.e.accessKey} ${services.e.secretKey}
  Deployment/web/F: ${services.f.url}
  Deployment/web/G: ${services.g.url}
  Deployment/web/H: $${services.g.url}`)
	s.wantSettings("Deployment/web", "DB=postgresql://app:"+pinnedPassword+`@db:5432/app\?sslmode=disable`, "A=mysql://app:"+hex32+"@a:3307/app",
		"B=mongodb://app:"+hex32+`@b:27017/app\?authSource=admin`, "C=redis://default:"+hex32+"@c:6379", "D=amqp://app:"+hex32+"@d:5672",
		"E=http://e:8333 uploads preview "+hex32, "F=smtp://f:587", "G=amqp://app:"+hex32+"@g:5672/orders", `H=\$\{services.g.url\}`)
	for _, object := range s.objects {
		id := manifest.Identify(object)
		if id.Kind != "Namespace" && !slices.Contains(supplies.Kinds(), manifest.ID{APIVersion: id.APIVersion, Kind: id.Kind}) {
			t.Errorf("init's project would refuse %s", id)
		}
	}
}

func TestRedisAsksForAPasswordUnlessItsClientsGetNone(t *testing.T) {
	for value, want := range map[string]string{
		"${services.c.host} ${services.c.url}":      "c redis://c:6379",
		"${services.c.host} ${services.c.password}": "c " + hex32,
		"${services.c.url}":                         "redis://default:" + hex32 + "@c:6379",
	} {
		s := supply(t, web("", ""), "services: {c: {type: redis}}\nset: {Deployment/web/A: '"+value+"'}")
		s.wantSettings("Deployment/web", "A="+want)
		if asks := strings.Contains(s.text("StatefulSet/c", "spec.template.spec.containers.*.env.*.name"), "PASSWORD"); asks != strings.Contains(want, hex32) {
			t.Errorf("%s: the server and its clients disagree", value)
		}
	}
}

func TestAVolumeIsNewOnlyWhenItsDataCannotStay(t *testing.T) {
	const steps = "}}\nsetup: [{job: migrate}]\n"
	names := func(fields, more string, env ...string) [2]string {
		s := supply(t, hookJob("migrate", "PreSync", ""), "services: {db: {type: postgres, "+fields+steps+more, env...)
		return [2]string{s.name("PersistentVolumeClaim/db-*"), s.name("Job/*")}
	}
	usual := names("", "")
	// Live previews have their data under this name.
	if usual[0] != "db-kmmfddmfdh" {
		t.Errorf("the claim is %s", usual[0])
	}
	for _, fields := range []string{"version: 17", "user: other", "database: other", "storage: 2Gi", "runAsUser: none", "image: postgis/postgis:18-3.6"} {
		if got := names(fields, ""); got[0] == usual[0] || got[1] == usual[1] {
			t.Errorf("with %s, the claim or the step stays: %s", fields, got)
		}
	}
	if got := names("", "", "ARGOCD_ENV_KEY=another"); got[0] == usual[0] || got[1] == usual[1] {
		t.Errorf("with another key, the claim or the step stays: %s", got)
	}
	if got := names("", "maxRequests: {storage: 500Mi}"); got[0] == usual[0] {
		t.Error("a claim cannot shrink, and its name stays")
	}
	for _, same := range [][2]string{{"port: 5433", ""}, {"version: 18", ""}, {"storage: 1024Mi", ""}, {"image: mirror.test/postgres", ""}, {"", "imageMirror: mirror.test"}} {
		if got := names(same[0], same[1]); got[0] != usual[0] {
			t.Errorf("%s empties the database", same)
		}
	}
}

func TestOpenShiftChoosesEveryUid(t *testing.T) {
	const steps = "setup: [{in: Deployment/web, run: [a]}]\nset: {Deployment/web/A: '${services.db.host}'}\n"
	for _, s := range []supplied{
		supply(t, web("", ""), steps+"services: {db: {type: postgres}}", "KUBE_API_VERSIONS=v1,security.openshift.io/v1"),
		supply(t, web("", ""), steps+"services: {db: {type: postgres, runAsUser: none}}"),
	} {
		if text := strings.Join(s.result.Manifests, ""); regexp.MustCompile(`"(runAsUser|runAsGroup|fsGroup)"`).MatchString(text) {
			t.Errorf("it names a uid: %s", text)
		}
	}
}

func TestSetReachesAVariableWhereverItCameFrom(t *testing.T) {
	resources := web(`envFrom: [{configMapRef: {name: plain}}, {secretRef: {name: fetched}}, {configMapRef: {name: plain}, prefix: X_}, {secretRef: {name: made-app}}], env: [
		{name: BUILT, value: "$(IN_MAP)"}, {name: OWN, value: old}, {name: RENAMED, valueFrom: {configMapKeyRef: {name: plain, key: IN_MAP}}},
		{name: LOGIN, valueFrom: {secretKeyRef: {name: shared, key: login}}}]`, "") +
		running("Deployment", "other", "env: [{name: OWN, value: old}]", "") + hookJob("dropped", "PostSync", "env: [{name: ONLY_DROPPED, value: a}]") + `
{apiVersion: v1, kind: ConfigMap, metadata: {name: plain}, immutable: true, data: {IN_MAP: old, MODE: old, LEVEL: old}}
---
{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: fetched}, spec: {data: [{secretKey: IN_STORE}]}}
---
{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: made}}`
	s := supply(t, resources, detached+`provided: [Secret/sh*]
set:
  OWN: all
  Deployment/other/OWN: ${random.own}
  IN_MAP: ${random.a}
  MODE: new
  X_LEVEL: prefixed
  IN_STORE: stored
  ONLY_DROPPED: x
  Secret/made-app/uri: theirs
  Secret/shared/login: ours
  ConfigMap/extra/a: b`)
	s.wantSettings("Deployment/web", "OWN=all", "IN_MAP="+hex32, "X_IN_MAP="+hex32, "RENAMED="+hex32, "MODE=new", "LEVEL=old", "X_LEVEL=prefixed", "IN_STORE=stored", "uri=theirs", "LOGIN=ours")
	s.wantSettings("Deployment/other", "OWN="+hex32)
	s.want("ConfigMap/plain", "data immutable", `[{"LEVEL":"old","MODE":"new"}]`)
	s.want("ConfigMap/extra", "data", `[{"a":"b"}]`)
	if names := s.text("Deployment/web", "spec.template.spec.containers.*.env.*.name"); strings.Index(names, `"IN_MAP"`) > strings.Index(names, "BUILT") {
		t.Errorf("$(IN_MAP) stands before its variable: %s", names)
	}
	if len(s.all("Secret/made-app"))+len(s.all("Secret/shared")) > 0 {
		t.Error("it has made a Secret that another makes")
	}
}

func TestAFileWithAGeneratedValueComesFromASecret(t *testing.T) {
	const files = "{apiVersion: v1, kind: ConfigMap, metadata: {name: files}, data: {app.ini: old, other: stays}}"
	s := supply(t, web("", `volumes: [{name: all, configMap: {name: files, defaultMode: 288}}, {name: one, configMap: {name: files, items: [{key: app.ini, path: a/b}]}},
		{name: none, configMap: {name: files, items: [{key: other, path: c}]}}]`)+files, "set: {app.ini: 'key=${random.a}'}")
	const ours = `{"secret":{"items":[{"key":"app.ini","path":"%s"}],"name":"kustomize-preview-values"}}`
	s.want("Deployment/web", "spec.template.spec.volumes.*.projected",
		`[{"defaultMode":288,"sources":[{"configMap":{"name":"files"}},`+fmt.Sprintf(ours, "app.ini")+`]},{"sources":[`+fmt.Sprintf(ours, "a/b")+`]}]`)
	s.want("ConfigMap/files", "data", `[{"other":"stays"}]`)
}

func TestPodsFollowAValueThatChanges(t *testing.T) {
	hash := manifest.Hash(manifest.HashInput(manifest.Object{"kind": "ConfigMap", "data": map[string]any{"A": "old"}}))
	resources := web("envFrom: [{configMapRef: {name: hashed-"+hash+"}}]", "") + running("Deployment", "worker", "envFrom: [{secretRef: {name: plain}}]", "") +
		running("Deployment", "idle", "", "") + "{apiVersion: v1, kind: ConfigMap, metadata: {name: hashed-" + hash + "}, data: {A: old}}"
	first, second := supply(t, resources, "set: {ConfigMap/hashed/A: a, Secret/plain/B: a}"), supply(t, resources, "set: {ConfigMap/hashed/A: b, Secret/plain/B: b}")
	second.wantSettings("Deployment/web", "A=b")
	if !manifest.IsGenerated(second.one("ConfigMap/hashed-*")) {
		t.Error("the generated name is stale")
	}
	for name, restarts := range map[string]bool{"web": true, "worker": true, "idle": false} {
		if (first.text("Deployment/"+name, "spec.template") != second.text("Deployment/"+name, "spec.template")) != restarts {
			t.Errorf("%s: restarts is not %v", name, restarts)
		}
	}
}

func TestAnAddressThatSetNamesIsNotCut(t *testing.T) {
	s := supply(t, web("env: [{name: DB_HOST, value: old}, {name: REDIS_HOST, value: cache.live.example.test}]", ""), detached+"set: {DB_HOST: sql.staging.example.test}")
	s.wantSettings("Deployment/web", "DB_HOST=sql.staging.example.test", "REDIS_HOST=cache.live.example.test.invalid")
}

func TestWhatAPodRequiresIsMade(t *testing.T) {
	resources := web(`envFrom: [{secretRef: {name: app}}, {secretRef: {name: extras, optional: true}}, {secretRef: {name: templated}}], env: [
		{name: SIGNING, valueFrom: {secretKeyRef: {name: signing, key: key}}}, {name: MAPS, valueFrom: {secretKeyRef: {name: shared-maps, key: key}}},
		{name: LACKED, valueFrom: {secretKeyRef: {name: partial, key: lacked}}}, {name: HAD, valueFrom: {secretKeyRef: {name: partial, key: had}}},
		{name: COPIED, valueFrom: {secretKeyRef: {name: copied, key: key}}}, {name: SYNCED, valueFrom: {secretKeyRef: {name: synced, key: token}}}]`,
		`serviceAccountName: web, imagePullSecrets: [{name: registry}], volumes: [{name: a, secret: {secretName: web-tls}}, {name: b, secret: {secretName: registry}},
		{name: c, csi: {driver: secrets-store.csi.k8s.io, volumeAttributes: {secretProviderClass: vault}}}]`) + `
{apiVersion: bitnami.com/v1alpha1, kind: SealedSecret, metadata: {name: app}, spec: {encryptedData: {KEY: AAAA, PAYMENTS: AAAA}}}
---
{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: source}, spec: {data: [{secretKey: raw}], target: {name: templated, template: {data: {
  PORT: "80", DSN: "{{ .raw }}", DB_HOST: sql.live.example.test, API_TOKEN: spelled-out}}}}}
---
{apiVersion: secrets-store.csi.x-k8s.io/v1, kind: SecretProviderClass, metadata: {name: vault}, spec: {parameters: {objects: "- objectName: live/db\n  objectAlias: db-password\n"},
  secretObjects: [{secretName: unused, data: [{key: no}]}, {secretName: synced, data: [{key: token}, {key: second}]}]}}
---
{apiVersion: v1, kind: Secret, metadata: {name: partial}, stringData: {had: text}}
---
{apiVersion: v1, kind: Secret, metadata: {name: copied, annotations: {replicator.v1.mittwald.de/replicate-from: shared/copied}}}
---
{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}, spec: {tls: [{secretName: web-tls}]}}`
	s := supply(t, resources, detached+"generateMissing: true\nprovided: [Secret/shared-*]\nset: {Secret/app/PAYMENTS: test-key}")
	s.wantSettings("Deployment/web", "KEY="+pinnedKey, "PAYMENTS=test-key", "SIGNING="+hex32, "LACKED="+hex32, "HAD=text", `COPIED=\(missing\)`, "SYNCED="+hex32,
		"PORT=80", "DSN="+hex32, `raw=\(missing\)`, "DB_HOST=sql.live.example.test.invalid", "API_TOKEN="+hex32)
	var names []string
	for _, secret := range s.all("Secret/*") {
		names = append(names, manifest.Identify(secret).Name+fmt.Sprint(slices.Sorted(maps.Keys(manifest.Map(secret, "data")))))
	}
	slices.Sort(names)
	if got := strings.Join(names, " "); got != "app[KEY PAYMENTS] copied[] partial[lacked] signing[key] synced[second token] templated[API_TOKEN DB_HOST DSN PORT] vault-files[db-password]" {
		t.Errorf("the Secrets are %s", got)
	}
	s.want("Deployment/web", "spec.template.spec.volumes.*.csi", "null")
	s.want("ServiceAccount/web", "kind", `["ServiceAccount"]`)
	if supply(t, web("", ""), "generateMissing: true").result.NeedsKey {
		t.Error("with nothing missing, it needs a key")
	}
}

const serviceOfWeb = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}\n---\n"

func TestStepsRunInOrderAsPlainJobs(t *testing.T) {
	resources := web("args: [serve], env: [{name: URL, value: old}], readinessProbe: {tcpSocket: {port: 80}}, volumeMounts: [{name: uploads, mountPath: /u}]",
		"initContainers: [{name: wait-for-schema}, {name: settings}], volumes: [{name: unused, emptyDir: {}}, {name: uploads, persistentVolumeClaim: {claimName: uploads}}]") +
		serviceOfWeb + hookJob("migrate", "PreSync", "env: [{name: URL, value: old}]") + hookJob("purge-cdn", "PostSync", "") +
		running("Deployment", "watcher", "command: [kubectl, wait, job/migrate]", "")
	const parameters = "services: {db: {type: postgres}}\nset: {URL: '${services.db.url}'}\nsetup: [{job: migrate}, {in: Deployment/web, run: [seed, '${services.db.password}'], once: true}]"
	for _, detach := range []string{detached, ""} {
		s := supply(t, resources, detach+parameters)
		migrate, seed := "Job/"+s.name("Job/migrate-*"), "Job/setup-2-web-*"
		s.want(migrate, "metadata.annotations spec.template.spec.initContainers.*.name", `["kustomize-preview-wait","app"]`)
		s.wantSettings(seed, "URL=postgresql://.*", "SETUP_2_ARGUMENT_1="+pinnedPassword)
		s.want(seed, "spec.template.spec.initContainers.*.name spec.template.spec.volumes.*.name", `["kustomize-preview-wait","settings","app","uploads","kustomize-preview"]`)
		s.want(seed, "spec.template.metadata.labels.app spec.template.metadata.labels.team spec.template.spec.initContainers.*.readinessProbe spec.template.spec.initContainers.*.args", `["a"]`)
		s.want(seed, "spec.template.spec.affinity.podAffinity.*.*.labelSelector", `[{"matchLabels":{"app":"web"}}]`)
		s.want("Deployment/watcher", "spec.template.spec.containers.*.command.*", `["kubectl","wait","job/`+migrate[len("Job/"):]+`"]`)
		for waiter, want := range map[string]bool{seed: true, "Deployment/web": true, migrate: false} {
			if strings.Contains(s.text(waiter, "spec.template.spec.initContainers.*.command"), migrate[len("Job/"):]) != want {
				t.Errorf("%s: that it waits for the migration is not %v", waiter, want)
			}
		}
		if strings.Contains(s.text("Deployment/web", "spec"), s.name(seed)) {
			t.Error("web waits for the seed, which may call it")
		}
		if (len(s.all("Job/purge-cdn")) == 0) != (detach != "") {
			t.Error("setup has changed what becomes of another hook")
		}
	}
}

func TestAStepRunsAgainWhenAPushChangesItOrAnEarlierOne(t *testing.T) {
	names := func(first, sql, second string) [2]string {
		s := supply(t, hookJob("first", "PreSync", "args: ["+first+"], envFrom: [{configMapRef: {name: sql}}]")+hookJob("second", "PreSync", "args: ["+second+"]")+
			"{apiVersion: v1, kind: ConfigMap, metadata: {name: sql}, data: {a: "+sql+"}}", "setup: [{job: first}, {job: Job/second}]")
		return [2]string{s.name("Job/first-*"), s.name("Job/second-*")}
	}
	usual := names("a", "a", "a")
	for got, want := range map[[2]string][2]bool{names("a", "a", "a"): {}, names("b", "a", "a"): {true, true}, names("a", "b", "a"): {true, true}, names("a", "a", "b"): {false, true}} {
		if [2]bool{got[0] != usual[0], got[1] != usual[1]} != want {
			t.Errorf("%s become %s, and the changes should be %v", usual, got, want)
		}
	}
}

func TestAStepWaitsForTheServersThatTheManifestsBring(t *testing.T) {
	s := supply(t, hookJob("migrate", "PreSync", "env: [{name: DB_HOST, value: sql}]")+running("StatefulSet", "sql", "", "")+running("Deployment", "web", "", "")+serviceOfWeb+`
{apiVersion: v1, kind: Service, metadata: {name: sql}, spec: {selector: {app: sql}, ports: [{port: 5432}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: replicas}, spec: {selector: {app: none}, ports: [{port: 5432}]}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: sql}, spec: {podSelector: {matchLabels: {app: sql}}}}
---
{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: books}}`, "setup: [{job: migrate}]\nonly: [web]\nbaseline: staging")
	var awaited []string
	for _, match := range regexp.MustCompile(`nc -w 2 (\S+ \d+)`).FindAllStringSubmatch(s.text("Job/migrate-*", "spec"), -1) {
		awaited = append(awaited, match[1])
	}
	if got := strings.Join(awaited, ", "); got != "sql 5432, books-rw 5432" {
		t.Errorf("it waits for %s", got)
	}
	s.want("NetworkPolicy/sql", "spec.ingress.*.from.*.podSelector.matchExpressions.*.key", `["kustomize-preview/step"]`)
	// No migration may run on the baseline.
	s.want("Service/sql", "spec.type", "null")
}

func TestAStepIsNotExemptFromDetachFrom(t *testing.T) {
	const pod = `{apiVersion: v1, kind: Pod, metadata: {generateName: migrate-, annotations: {helm.sh/hook: pre-install, vault.hashicorp.com/role: live}},
		spec: {priorityClassName: high, containers: [{name: app, env: [{name: DB_HOST, value: sql.live.example.test}]}]}}`
	s := supply(t, pod, detached+"setup: [{job: migrate}]")
	s.wantSettings("Job/migrate-*", "DB_HOST=sql.live.example.test.invalid")
	if text := s.text("Job/migrate-*", "metadata spec"); strings.Contains(text, "vault") || strings.Contains(text, "high") {
		t.Errorf("it is %s", text)
	}
}

func TestAReplacedInstanceLosesItsProxy(t *testing.T) {
	const proxy = "{name: proxy, image: gcr.io/cloud-sql-connectors/cloud-sql-proxy:2, args: ['live:europe-west1:%s']}"
	s := supply(t, web("", "initContainers: ["+fmt.Sprintf(proxy, "books")+"]")+running("Deployment", "other", "", "initContainers: ["+fmt.Sprintf(proxy, "other")+"]")+
		"{apiVersion: apps/v1, kind: Deployment, metadata: {name: proxy}, spec: {template: {spec: {containers: ["+fmt.Sprintf(proxy, "books")+"]}}}}",
		detached+"services: {db: {type: postgres, replaces: ['live:europe-west1:books']}}")
	s.want("Deployment/web", "spec.template.spec.initContainers", "null")
	s.want("Deployment/other", "spec.template.spec.initContainers.*.args.*", `["live:europe-west1:other.invalid"]`)
	if len(s.all("Deployment/proxy")) > 0 {
		t.Error("a workload with no container is left")
	}
}

func TestAWrongSupplyNamesItsPlaceAndTheNearestWord(t *testing.T) {
	const db = "services: {db: {type: postgres}}\n"
	resources := web("env: [{name: DATABASE_URL, value: old}], envFrom: [{secretRef: {name: payments}}]", "") + serviceOfWeb + hookJob("migrate", "PreSync", "")
	for parameters, want := range map[string]string{
		"services: {db: {type: postgress}}":                       `p.yaml:2: parameter services: db: there is no type "postgress"; did you mean postgres?`,
		"services: {db: postgres}":                                "db: it needs a type",
		"services: [db]":                                          "it must be a YAML mapping",
		"services: {DB: {type: postgres}}":                        "a name takes up to 52 lower-case",
		"services: {db: {type: postgres, databse: a}}":            `has no field "databse"; did you mean database?`,
		"services: {db: {type: mysql, user: \"a'; drop\"}}":       "user cannot be",
		"services: {db: {type: postgres, user: pg_a}}":            "user cannot be",
		"services: {db: {type: mysql, database: \"a`b\"}}":        "database cannot be",
		"services: {db: {type: s3, buckets: ['a;b']}}":            "buckets cannot be",
		"services: {db: {type: smtp, port: 8025}}":                "port cannot be",
		"services: {db: {type: redis, storage: 1}}":               "storage cannot be",
		"services: {db: {type: redis, runAsUser: 0}}":             "runAsUser cannot be",
		"services: {db: {type: redis, image: 'a:1', version: 2}}": "its image has a tag already",
		"services: {db: {type: redis, replaces: ['a.test:1']}}":   "replaces cannot be",
		"services: {db: {type: redis, replaces: [a.test]}}":       "replaces has a.test, which matches nothing",
		"services: {web: {type: redis}}":                          "web: the render has a Service/web already",
		db + "set: {DATABASE_URL: 'hidden ${services.db.uri}'}":   `p.yaml:3: parameter set: DATABASE_URL: "${services.db.uri}" names a field that this service does not have; did you mean url?`,
		db + "set: {DATABASE_URL: '${services.bd.url}'}":          "did you mean db?",
		db + "set: {DATABASE_URL: '${service.db.url}'}":           "is none of ${services.NAME.FIELD}",
		"set: {DATABASE_URL: '${random.a|upper}'}":                "which take no filter",
		"set: {DATABSE_URL: hidden}":                              "DATABSE_URL: no container, ConfigMap or Secret has it; did you mean DATABASE_URL?",
		"set: {Deployment/wbe/A: hidden}":                         "did you mean Deployment/web?",
		"set: {Deployment/web/DATABSE_URL: hidden}":               "did you mean DATABASE_URL?",
		"set: {Secret/paymnts/A: hidden}":                         "did you mean payments?",
		"set: {web/A: hidden}":                                    "write a variable's name, or KIND/NAME/KEY",
		"set: {ConfigMap/new/A: '${random.a}'}":                   "a generated value cannot stand in a ConfigMap",
		"setup: [{job: migrat}]":                                  `step 1: the render has no Job or hook named "migrat"; did you mean migrate?`,
		"setup: [{job: migrate}, {job: migrate}]":                 "step 2: Job/migrate is an earlier step too",
		"setup: [{job: migrate, once: true}]":                     "once needs a command",
		"setup: [{job: migrate, onse: true}]":                     "did you mean once?",
		"setup: [{job: migrate, run: [a]}]":                       "write either {job: NAME}",
		"setup: [{in: web, run: [a]}]":                            "Deployment/web",
		"setup: [{in: Deployment/web, run: a b}]":                 "run takes a list",
		"setup: [{in: Deployment/web, container: ap, run: [a]}]":  "did you mean app?",
		"imageMirror: https://mirror.test":                        "write it with no scheme",
	} {
		_, err := supplyWith(t, resources, parameters)
		if text := fmt.Sprint(err); !strings.Contains(text, want) || !strings.HasPrefix(text, "p.yaml:") || strings.Contains(text, "hidden") {
			t.Errorf("%s: got %v, want %s", parameters, err, want)
		}
	}
	for _, parameter := range []string{"services={a: {type: redis}}", "set=A=b", "generateMissing=true", "provided=Secret/a", "setup=[{job: a}]"} {
		_, err := run(t, output.Built{}, web("", ""), parameter)
		wantError(t, err, "parameter ownNamespace: services, set")
	}
}
