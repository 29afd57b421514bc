package preview_test

import "testing"

func TestAnAddressMovesOnlyToWhatThePreviewHas(t *testing.T) {
	const (
		web     = service + "spec: {}}" + and
		account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: app}}" + and
		custom  = "{apiVersion: example.test/v1, kind: X, metadata: {name: x}, "
	)
	moves := func(resources string) row { return changes(resources, "shop", "pr-7") }
	wantRows(t, map[string]row{
		"each form":            moves(web + configMap + "data: {a: web.shop.svc, b: 'web-0.web.shop.svc.cluster.local:80', c: 'http://web.shop/', DB_HOST: web.shop}}"),
		"a variable's default": moves(web + configMap + "data: {a: 'jdbc:postgresql://${DB:web.shop}/x', b: '${DB_HOST:-web.shop}'}}"),
		"a later host":         moves(web + configMap + "data: {a: 'mongodb://other,web.shop/x'}}"),
		"a voter":              changes(web+configMap+"data: {a: '0@web.shop:9093', b: admin@web.shop}}", "shop:", "pr-7:"),
		"escaped slashes":      moves(web + configMap + `data: {a: '"http:\/\/web.shop\/x"'}}`),
		"in a Secret":          changes(web+"{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {a: d2ViLnNob3Auc3Zj}}", "d2ViLnNob3Auc3Zj", "d2ViLnByLTcuc3Zj"),
		"an operator's":        moves("{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: db}}" + and + configMap + "data: {a: db-rw.shop.svc}}"),
		"a queue's name":       stays(web + configMap + "data: {QUEUE: web.shop}}"),
		"another Service":      cutAt(web + configMap + "data: {a: db.shop.svc!}}"),
		"another namespace":    cutAt(web + configMap + "data: {a: web.staging.svc!}}"),
		"a public name":        stays(web + configMap + "data: {a: 'https://web.shop.svc.example.com'}}"),
		"a reference":          moves(web + custom + "spec: {backendRefs: [{name: web, namespace: shop}]}}"),
		"one of another kind":  stays(web + custom + "spec: {parentRefs: [{name: web, namespace: shop}]}}"),
		"the default account":  moves(custom + "subjects: [{kind: ServiceAccount, name: default, namespace: shop}]}"),
		"a template's":         moves(custom + "spec: {template: {metadata: {namespace: shop}}}}"),
		"a selector":           moves(custom + "spec: {namespaceSelector: {matchNames: [shop], matchLabels: {kubernetes.io/metadata.name: shop}}}}"),
		"another label":        stays(custom + "spec: {namespaceSelector: {matchLabels: {team: shop}}}}"),
		"an expression":        moves(custom + "spec: {namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, values: [shop]}]}}}"),
		"an Istio principal":   moves(account + custom + "spec: {from: {source: {principals: [cluster.local/ns/shop/sa/app]}}}}"),
		"a stranger principal": stays(custom + "spec: {from: {source: {principals: [cluster.local/ns/shop/sa/app]}}}}"),
		"a qualified Gateway":  moves("{apiVersion: networking.istio.io/v1, kind: Gateway, metadata: {name: g}}" + and + custom + "spec: {gateways: [shop/g]}}"),
		"a Traefik middleware": moves("{apiVersion: traefik.io/v1alpha1, kind: Middleware, metadata: {name: auth}}" + and +
			"{apiVersion: v1, kind: Service, metadata: {name: s, annotations: {traefik.ingress.kubernetes.io/router.middlewares: 'edge-gzip@kubernetescrd,shop-auth@kubernetescrd'}}}"),
	}, detaching("keep=X/*")...)
}
