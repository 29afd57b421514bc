package check_test

import "testing"

func TestMissingReference(t *testing.T) {
	reader := deployment("envFrom: [{secretRef: {name: db}}]", "")
	claimant := func(claim string) string {
		return deployment("", "volumes: [{name: data, persistentVolumeClaim: {claimName: "+claim+"}}]")
	}
	database := resource("apps/v1 StatefulSet", "db", "spec: {volumeClaimTemplates: [{metadata: {name: data}}]}")
	scheduled := cronJob(pod("envFrom: [{secretRef: {name: db}}]", ""))
	tell(t, "missing-reference", []story{
		{name: "a Secret", previews: list{reader}, want: list{"Secret/db | generateMissing: true"}},
		{name: "a Secret with two readers", previews: list{reader, scheduled}, want: list{"Secret/db | CronJob/invoices"}},
		{name: "a Secret that is there", previews: list{reader, dbSecret("")}},
		{name: "a Secret that is fetched", previews: list{reader, externalSecret("vault", "db")}},
		{name: "a Secret whose provider was dropped", previews: list{reader, externalSecret("vault", "db")}, parameters: detach, want: list{"Secret/db | detachFrom dropped ExternalSecret/db"}},
		{name: "a Secret that an unknown kind may make", previews: list{reader, resource("example.test/v1 Database", "db", "")}},
		{name: "a Secret that cert-manager makes", previews: list{securedSite("web", "a.example.test"), service("web", "")}},
		{name: "an optional Secret", previews: list{deployment("envFrom: [{secretRef: {name: db, optional: true}}]", "")}},
		{name: "a Secret of a suspended CronJob", previews: list{scheduled}, parameters: detach},
		{name: "a namespace that may have it", previews: list{reader}, in: "previews", parameters: suffix},
		{name: "a ServiceAccount", previews: list{deployment("", "serviceAccountName: web")}, want: list{"ServiceAccount/web"}},
		{name: "the default ServiceAccount", previews: list{deployment("", "serviceAccountName: default")}},
		{name: "a claim", previews: list{claimant("uploads"), database}, want: list{"PersistentVolumeClaim/uploads"}},
		{name: "a StatefulSet's claim", previews: list{claimant("data-db-0"), database}},
		{name: "an issuer", previews: list{certificate("db", "{name: local}")}, want: list{"Issuer/local"}},
		{name: "the cluster's issuer", previews: list{certificate("db", publicIssuer)}},
		{name: "a backend", previews: list{site("a.example.test")}, want: list{"Service/web"}},
		{name: "an action of the load balancer", previews: list{redirectingSite()}},
		{name: "another namespace's Gateway", previews: list{httpRoute("")}},
	})
}

func TestNoEntry(t *testing.T) {
	const shrink = own + `, {name: shrink, string: "true"}`
	balancer := service("web", "type: LoadBalancer")
	tell(t, "no-entry", []story{
		{name: "the load balancer went", previews: list{balancer}, parameters: shrink, alone: true, want: list{"ApplicationSet/shop"}},
		{name: "the route went", production: list{site("shop.example.test")}, previews: list{service("web", "")}, want: list{"ApplicationSet/shop"}},
		{name: "everything went", production: list{resource("s3.services.k8s.aws/v1alpha1 Bucket", "b", "spec: {}")}, parameters: detach, want: list{"ApplicationSet/shop | an empty namespace"}},
		{name: "a route is left", production: list{balancer, site("shop.example.test")}, parameters: shrink},
		{name: "the load balancer is kept", production: list{balancer}, parameters: shrink + ", {name: keep, array: [Service/web]}"},
		{name: "a worker", production: list{deployment("", "")}, parameters: shrink},
	})
}

func TestWorkThatStartsByItself(t *testing.T) {
	scheduled := list{cronJob(pod("", ""))}
	hook := func(annotation string) list { return list{configMap(""), job(annotated("migrate", annotation))} }
	migration := hook("argocd.argoproj.io/hook: PreSync")
	rules := func(rule string) list {
		return list{resource("monitoring.coreos.com/v1 PrometheusRule", "web", "spec: {groups: [{rules: ["+rule+"]}]}")}
	}
	tell(t, "runs-on-its-own", []story{
		{name: "a CronJob", production: scheduled, want: list{"CronJob/invoices | Set the parameter detachFrom"}},
		{name: "a CronJob with a suffix", production: scheduled, parameters: own + ", " + suffix, want: list{"CronJob/invoices-*"}},
		{name: "a suspended CronJob", production: scheduled, parameters: detach},
		{name: "a kept CronJob", production: scheduled, parameters: detach + ", {name: keep, array: [CronJob/*]}", want: list{"CronJob/invoices | Take it out of the parameter keep"}},
		{name: "a CronJob of the previews' own", previews: scheduled},
		{name: "a hook", production: migration, want: list{"Job/migrate"}},
		{name: "a hook that Argo CD never runs", production: hook("helm.sh/hook: test")},
		{name: "a DaemonSet", production: list{resource("apps/v1 DaemonSet", "agent", "")}, want: list{"DaemonSet/agent"}},
		{name: "an alert", production: rules("{alert: Down}"), want: list{"PrometheusRule/web"}},
		{name: "a recording rule", production: rules("{record: up}")},
		{name: "an Application", production: list{resource("argoproj.io/v1alpha1 Application", "more", "")}, want: list{"Application/more"}},
	})
	tell(t, "dropped-hook", []story{
		{name: "a migration", production: migration, parameters: detach, want: list{"Job/migrate"}, never: list{"runs-on-its-own"}},
		{name: "a kept migration", production: migration, parameters: detach + ", {name: keep, array: [Job/migrate]}"},
		{name: "a test", production: hook("helm.sh/hook: test"), parameters: detach},
		{name: "a hook for deletion", production: hook("argocd.argoproj.io/hook: PostDelete"), parameters: detach},
	})
}
