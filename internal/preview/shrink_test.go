package preview_test

import "testing"

func TestShrinkLeavesOneOfEach(t *testing.T) {
	const (
		rollout  = "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: r}, "
		required = "requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a}], "
		spread   = "topologySpreadConstraints: [{maxSkew: 1}], "
		nodePort = service + "spec: {type: NodePort, ports: [{nodePort: 30080, port: 80}]}}"
	)
	wantRows(t, map[string]row{
		"replicas":         changes(deployment+"spec: {replicas: 5}}", "5", "1"),
		"no replicas":      stays(deployment + "spec: {replicas: 0}}"),
		"replicas as told": stays("{apiVersion: apps/v1, kind: Deployment, metadata: {name: pair}, spec: {replicas: 2}}"),
		"a StatefulSet":    stays("{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: s}, spec: {replicas: 3}}"),
		"an autoscaler":    dropped("{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: s}}"),
		"a budget":         dropped("{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b}}"),
		"spread": changes(deployment+"spec: {template: {spec: {"+spread+"affinity: {podAntiAffinity: {"+required+"preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1}]}}}}}}",
			spread, "", required, ""),
		"a canary":       changes(rollout+"spec: {strategy: {canary: {steps: [{pause: {}}], maxSurge: 1}}}}", "steps: [{pause: {}}], ", ""),
		"blue and green": changes(rollout+"spec: {strategy: {blueGreen: {autoPromotionEnabled: false}}}}", "false", "true"),
		"a LoadBalancer": changes(service+"spec: {externalTrafficPolicy: Local, type: LoadBalancer}}", "externalTrafficPolicy: Local, ", "", "LoadBalancer", "ClusterIP"),
		"a NodePort":     changes(nodePort, "nodePort: 30080, ", "", "NodePort", "ClusterIP"),
		"one behind an Ingress": changes(nodePort+and+webIngress+"spec: {defaultBackend: {service: {name: web}}}}",
			"nodePort: 30080, ", ""),
	}, "shrink=true", "replicas=pair=2")
}
