package preview_test

import "testing"

func TestRequestsAreCappedAndLimitsStay(t *testing.T) {
	pod := func(resources string) string {
		return "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {initContainers: [{resources: {" + resources + "}}]}}"
	}
	wantRows(t, map[string]row{
		"above":         {pod("requests: {cpu: 2, memory: 1G}, limits: {cpu: 4}"), pod("requests: {cpu: 100m, memory: 256Mi}, limits: {cpu: 4}")},
		"below":         stays(pod("requests: {cpu: 0.05, memory: 256M}")),
		"only a limit":  {pod("limits: {memory: 2Gi}"), pod("requests: {memory: 256Mi}, limits: {memory: 2Gi}")},
		"nothing asked": stays(pod("")),
		"a claim":       changes(claim+"spec: {resources: {requests: {storage: 1Ti}}}}", "1Ti", "1Gi"),
		"a copy":        stays(claim + "spec: {dataSource: {name: snapshot}, resources: {requests: {storage: 1Ti}}}}"),
		"a StatefulSet": changes("{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: s}, spec: {volumeClaimTemplates: [{spec: {resources: {requests: {storage: 1Ti}}}}]}}", "1Ti", "1Gi"),
		"an operator's": changes("{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: db}, spec: {storage: {size: 1Ti}}}", "1Ti", "1Gi"),
	}, "maxRequests=cpu=100m", "maxRequests=memory=256Mi", "maxRequests=storage=1Gi", "keep=*/*")
}
