package preview_test

import (
	"fmt"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
)

func TestPodsLoseWhatPassesAnyPolicy(t *testing.T) {
	pod := func(name, spec string) string {
		return fmt.Sprintf("{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {template: {spec: {%srestartPolicy: Always}}}}", name, spec)
	}
	const (
		port    = "containers: [{ports: [{containerPort: 80, hostPort: 80}]}], "
		aliases = "hostAliases: [{ip: 10.0.0.5, hostnames: [db]}], "
		nfs     = "nfs: {server: files.example.com, path: /live}"
		disk    = "csi: {driver: gcsfuse.csi.storage.gke.io}"
	)
	volume := func(name, source string) string { return pod(name, "volumes: [{name: v, "+source+"}], ") }
	wantRows(t, map[string]row{
		"a host port":          changes(pod("web", port), ", hostPort: 80", ""),
		"a priority":           {pod("web", "priorityClassName: live, priority: 1000, "), pod("web", "")},
		"aliases":              {pod("web", aliases), pod("web", "")},
		"loopback's alias":     stays(pod("web", "hostAliases: [{ip: 127.0.0.1, hostnames: [self.example.com]}], ")),
		"an allowed alias":     stays(pod("web", "hostAliases: [{ip: 10.9.0.5, hostnames: [db]}], ")),
		"NFS":                  changes(volume("web", nfs), nfs, "emptyDir: {}"),
		"allowed NFS":          stays(volume("web", "nfs: {server: test-files.example.com}")),
		"a bucket":             changes(volume("web", disk), disk, "emptyDir: {}"),
		"a certificate":        stays(volume("web", "csi: {driver: csi.cert-manager.io}")),
		"an operator's pods":   changes("{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: db}, spec: {priorityClassName: live, instances: 1}}", "priorityClassName: live, ", ""),
		"an operator's volume": changes("{apiVersion: acid.zalan.do/v1, kind: postgresql, metadata: {name: db}, spec: {additionalVolumes: [{name: v, volumeSource: {"+nfs+"}}]}}", nfs, "emptyDir: {}"),
		"a label of that name": stays(deployment + "spec: {template: {metadata: {labels: {hostPort: a}}}}}"),
		"kept":                 stays(pod("kept", port+"volumes: [{name: v, "+disk+"}], ")),
		"kept, with addresses": {pod("kept", aliases+"volumes: [{name: v, "+nfs+"}], "), volume("kept", "emptyDir: {}")},
	}, detaching("keep=Deployment/kept", "allow=10.9.0.0/16", "allow=test-files.example.com:2049")...)
}

func TestAnOperatorsDatabaseStandsAlone(t *testing.T) {
	const (
		cluster = "{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: db}, spec: {%s}}"
		secret  = and + "{apiVersion: v1, kind: Secret, metadata: {name: %s}}"
		backup  = "backup: {barmanObjectStore: {s3Credentials: {accessKeyId: {name: store}}, endpointCA: {name: app}}}"
		reader  = and + deployment + "spec: {template: {spec: {containers: [{envFrom: [{secretRef: {name: app}}]}]}}}}"
		queue   = "{apiVersion: rabbitmq.com/v1beta1, kind: Queue, metadata: {name: q}, spec: {rabbitmqClusterReference: {%s}}}"
		broker  = "{apiVersion: rabbitmq.com/v1beta1, kind: RabbitmqCluster, metadata: {name: broker}}"
		bucket  = "{apiVersion: objectbucket.io/v1alpha1, kind: ObjectBucketClaim, metadata: {name: b}, spec: {%s: files}}"
	)
	wantRows(t, map[string]row{
		"backups, and their Secret": {
			fmt.Sprintf(cluster+secret+secret, "instances: 1, "+backup, "store", "app") + reader, fmt.Sprintf(cluster+secret, "instances: 1", "app") + reader,
		},
		"an archiver": changes(fmt.Sprintf(cluster, "plugins: [{name: barman-cloud.cloudnative-pg.io}, {name: other}]"), "{name: barman-cloud.cloudnative-pg.io}, ", ""),
		"a restored one": {
			fmt.Sprintf(cluster, "bootstrap: {recovery: {source: live, database: orders}}, replica: {enabled: true}, externalClusters: [{name: live}]"),
			fmt.Sprintf(cluster, "bootstrap: {initdb: {database: orders}}"),
		},
		"one instance": {fmt.Sprintf(cluster, "instances: 3, minSyncReplicas: 1"), fmt.Sprintf(cluster, "instances: 1")},
		"Zalando's": changes("{apiVersion: acid.zalan.do/v1, kind: postgresql, metadata: {name: db}, spec: {clone: {cluster: live}, env: [{name: WAL_S3_BUCKET}, {name: TZ}]}}",
			"clone: {cluster: live}, ", "", "{name: WAL_S3_BUCKET}, ", ""),
		"a queue in its own broker": changes(broker+and+fmt.Sprintf(queue, "name: broker, namespace: shop"), "shop", "pr-7"),
		"a queue elsewhere":         {broker + and + fmt.Sprintf(queue, "name: broker, namespace: brokers"), broker},
		"a queue behind a Secret":   dropped(fmt.Sprintf(queue, "connectionSecret: {name: live}")),
		"a new bucket":              stays(fmt.Sprintf(bucket, "generateBucketName")),
		"a bucket that exists":      dropped(fmt.Sprintf(bucket, "bucketName")),
	}, detaching("shrink=true")...)
	wantRows(t, map[string]row{"without detachFrom": stays(fmt.Sprintf(cluster, "instances: 3, "+backup))}, "shrink=true")
}

func TestWhatAnOperatorMakesClaimsNothingOfProductions(t *testing.T) {
	const (
		broker = "{apiVersion: rabbitmq.com/v1beta1, kind: RabbitmqCluster, metadata: {name: b}, spec: {service: {annotations: {%snote: a}}}}"
		db     = "{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: db}, spec: {managed: {services: {additional: [{serviceTemplate: {spec: {%stype: LoadBalancer}}}]}}}}"
		noted  = "{apiVersion: v1, kind: %s, metadata: {name: n, annotations: {%%snote: a}}}"
	)
	loses := func(resource, claim string) row {
		return row{fmt.Sprintf(resource, claim+", "), fmt.Sprintf(resource, "")}
	}
	wantRows(t, map[string]row{
		"a DNS name":         loses(broker, "external-dns.alpha.kubernetes.io/hostname: mq.example.com"),
		"an annotated IP":    loses(broker, "metallb.io/loadBalancerIPs: 10.0.0.9"),
		"an IP":              loses(db, "loadBalancerIP: 10.0.0.9"),
		"a named group":      loses(fmt.Sprintf(noted, "Service"), `cloud.google.com/neg: '{"exposed_ports": {"80": {"name": "live"}}}'`),
		"a group of its own": stays(fmt.Sprintf(fmt.Sprintf(noted, "Service"), `cloud.google.com/neg: '{"ingress": true}', `)),
		"a shared directory": loses(fmt.Sprintf(noted, "PersistentVolumeClaim"), "nfs.io/storage-path: live"),
	}, detaching()...)
}

func TestAClaimThatNoPodWillUseGoes(t *testing.T) {
	const (
		volumes = "template: {spec: {volumes: [{persistentVolumeClaim: {claimName: c}}]}}"
		claimed = claim + "spec: {}}" + and
		nightly = "{apiVersion: batch/v1, kind: CronJob, metadata: {name: dump}, spec: {suspend: true, jobTemplate: {spec: {" + volumes + "}}}}"
		hook    = "{apiVersion: batch/v1, kind: Job, metadata: {name: j, annotations: {helm.sh/hook: pre-install}}, spec: {" + volumes + "}}"
		source  = "dataSourceRef: {kind: ReplicationDestination, name: restore}"
	)
	wantRows(t, map[string]row{
		"a suspended user": {claimed + nightly, nightly},
		"a dropped user":   dropped(claimed + hook),
		"one that runs":    stays(claimed + nightly + and + deployment + "spec: {" + volumes + "}}"),
		"none at all":      stays(claimed),
		"a dropped source": {claim + "spec: {" + source + "}}" + and + "{apiVersion: volsync.backube/v1alpha1, kind: ReplicationDestination, metadata: {name: restore}}", claimed},
	}, detaching()...)
}

func TestAPreviewChangesNothingInTheMeshOrTheCatalog(t *testing.T) {
	const (
		istio   = "{apiVersion: networking.istio.io/v1, kind: %s, metadata: {name: i}, spec: {%s}}"
		rollout = "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: r}, spec: {strategy: {canary: {trafficRouting: {%s}}}}}"
		pods    = deployment + "spec: {template: {metadata: {annotations: {%snote: a}}}}}"
		consul  = "consul.hashicorp.com/"
	)
	limited := func(kind, spec string) row {
		return row{fmt.Sprintf(istio, kind, spec), fmt.Sprintf(istio, kind, spec+", exportTo: [.]")}
	}
	wantRows(t, map[string]row{
		"an outside host":     limited("ServiceEntry", "hosts: [api.example.com]"),
		"addresses by hand":   dropped(fmt.Sprintf(istio, "ServiceEntry", "hosts: [orders], endpoints: [{address: 10.0.0.5}]")),
		"a route for one":     limited("VirtualService", "hosts: [api.example.com]"),
		"a rule for another":  limited("DestinationRule", "host: '*.local'"),
		"exported to all":     changes(fmt.Sprintf(istio, "ServiceEntry", "hosts: [api.example.com], exportTo: ['*']"), "'*'", "."),
		"its own Service":     stays(fmt.Sprintf(istio, "DestinationRule", "host: web")),
		"a gateway's route":   stays(fmt.Sprintf(istio, "VirtualService", "hosts: [pr.example.com], gateways: [edge/public]")),
		"exported to its own": changes(fmt.Sprintf(istio, "VirtualService", "hosts: [web], exportTo: [shop, edge]"), "shop", "pr-7"),
		"a Service's export":  changes("{apiVersion: v1, kind: Service, metadata: {name: s, annotations: {networking.istio.io/exportTo: 'shop,edge'}}}", "shop", "pr-7"),
		"a Rollout's plugin":  changes(fmt.Sprintf(rollout, "plugins: {argoproj-labs/gatewayAPI: {httpRoute: web, namespace: shop}}"), "shop", "pr-7"),
		"a Rollout's route":   changes(fmt.Sprintf(rollout, "istio: {virtualService: {name: web.shop}}"), ".shop", ""),
		"1Password":           {fmt.Sprintf(pods, "operator.1password.io/item-path: vaults/live/items/a, operator.1password.io/inject: c, "), fmt.Sprintf(pods, "")},
		"Consul by choice":    {fmt.Sprintf(pods, consul+"connect-inject: 'true', "+consul+"connect-service: web, "), fmt.Sprintf(pods, "")},
		"Consul by default":   {fmt.Sprintf(pods, consul+"connect-service: web, "), fmt.Sprintf(pods, consul+"connect-inject: 'false', ")},
		"Consul's catalog":    changes("{apiVersion: v1, kind: Service, metadata: {name: s, annotations: {"+consul+"service-name: web}}}", "service-name: web", "service-sync: 'false'"),
	}, detaching()...)
}

func TestASubdomainOrAGroupStaysOnlyIfAPlaceholderGaveIt(t *testing.T) {
	const (
		route   = "{apiVersion: route.openshift.io/v1, kind: Route, metadata: {name: r}, spec: {%spath: /}}" + and
		grouped = "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: i, annotations: {%snote: a}}}"
		group   = "alb.ingress.kubernetes.io/group.name: "
	)
	built := movedFromShop()
	built.Filled = []fill.Text{{Source: "shop-${PR}", Text: "shop-7"}}
	result, err := run(t, built, fmt.Sprintf(route+grouped, "subdomain: shop, ", group+"live, "), detaching()...)
	wantManifests(t, withoutNamespace(t, result), err, fmt.Sprintf(route+grouped, "", ""))
	own := fmt.Sprintf(route+grouped, "subdomain: shop-7, ", group+"shop-7, ")
	result, err = run(t, built, own, detaching()...)
	wantManifests(t, withoutNamespace(t, result), err, own)
}
