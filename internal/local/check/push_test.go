package check_test

import "testing"

func images(entry string) string { return `, {name: images, array: ["` + entry + `"]}` }

func TestImages(t *testing.T) {
	web := list{deployment("", "")}
	hook := list{configMap(""), job(annotated("migrate", "argocd.argoproj.io/hook: PreSync"))}
	tell(t, "unused-image", []story{
		{
			name: "a typo", production: web, parameters: own + images("example.test/wbe:{{head_sha}}"),
			want: list{"example.test/wbe | Did you mean example.test/web?"}, never: list{"stale-image"},
		},
		{name: "a tag", production: web, parameters: own + images("example.test/web:${ARGOCD_APP_REVISION}")},
		{name: "a new name", production: web, parameters: own + images("example.test/web=example.test/previews:{{head_sha}}")},
		{name: "only in a dropped hook", production: hook, parameters: detach + images("example.test/web:{{head_sha}}")},
	})
	tell(t, "stale-image", []story{
		{name: "production's tag", production: web, want: list{"ApplicationSet/shop | example.test/web:1"}},
		{name: "the number as a tag", production: web, parameters: own + images("example.test/web:pr-{{number}}"), want: list{"ApplicationSet/shop"}},
		{name: "the commit as a tag", production: web, parameters: own + images("example.test/web:{{head_sha}}")},
		{name: "no images"},
	})
}

func TestImmutableOnPush(t *testing.T) {
	const label = own + `, {name: commonLabels, map: {commit: "{{head_sha}}"}}`
	commit := images("example.test/web:{{head_sha}}")
	migration := func(annotations string) list { return list{job(annotated("migrate", annotations))} }
	tell(t, "immutable-on-push", []story{
		{name: "a Job", production: migration(""), parameters: own + commit, want: list{"Job/migrate | detachFrom"}},
		{name: "a Job with a suffix", production: migration(""), parameters: own + commit + ", " + suffix, want: list{"Job/migrate-*"}},
		{name: "a Job named by its spec", production: migration(""), parameters: detach + commit},
		{name: "a hook", production: migration("argocd.argoproj.io/hook: Sync"), parameters: own + commit},
		{name: "a Job that is forced", production: migration("argocd.argoproj.io/sync-options: 'Force=true,Replace=true'"), parameters: own + commit},
		{name: "a selector", production: list{deployment("", "")}, parameters: label, want: list{"Deployment/web | labelWithoutSelector"}},
		{name: "a label alone", production: list{deployment("", "")}, parameters: label + `, {name: labelWithoutSelector, string: "true"}`},
	})
}
