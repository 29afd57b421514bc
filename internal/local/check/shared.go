package check

import (
	"fmt"
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
	"github.com/kustomize-preview/kustomize-preview/internal/preview/supply"
)

const sharedData = "shared-data"

// hasOwnBucket is true for the name of one that a service of the preview has.
func (s *side) hasOwnBucket(e address.Endpoint) bool {
	return e.HasNoHost && slices.ContainsFunc(s.settings.Services, func(service supply.Service) bool { return slices.Contains(service.Buckets, e.Host) })
}

// reachesData is true for a database, a queue or a bucket outside the preview that nothing keeps it from.
func (s *side) reachesData(e address.Endpoint) bool {
	isBlocked := slices.ContainsFunc(s.cuts, func(cut preview.Cut) bool { return cut.Address.Host == e.Host })
	isOwn := e.Service.Name != "" && s.provides("Service", e.Service.Name, e.Service.Namespace) || s.hasRoute(e.Host) || s.isOwnPod(e.Host)
	return e.IsData && !e.IsMail() && !isBlocked && !isOwn && !s.hasOwnBucket(e)
}

// partitions returns the settings beside a resource by which clients of one server keep apart, such as DB_NAME.
func partitions(s *side, owner manifest.Object) (values []string) {
	for _, object := range readTogether(s, owner) {
		for _, setting := range address.Settings(object) {
			if endsIn(address.Words(setting.Key), "db", "database", "dbname", "name", "schema", "prefix", "vhost", "bucket", "queue", "topic", "index", "namespace") &&
				!s.isMadeUp(manifest.Identify(object).Name, setting.Key) && setting.Value != s.Application.Destination {
				values = append(values, setting.Key+"="+setting.Value)
			}
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// dataInCommon finds the servers in which one preview's writes show in another.
func dataInCommon(c *checker, a, b *side) (problems []problem) {
	theirs := map[[2]string]manifest.Object{}
	for at, endpoints := range b.endpoints() {
		for _, e := range endpoints {
			theirs[[2]string{e.server(), e.Database}] = b.Objects[at]
		}
	}
	for at, endpoints := range a.endpoints() {
		for _, e := range endpoints {
			owner, other := a.Objects[at], theirs[[2]string{e.server(), e.Database}]
			if other == nil || !manifest.Runs(owner) || !a.reachesData(e.Endpoint) || slices.Contains(c.productionNamespaces, e.Service.Namespace) {
				continue
			}
			if e.Database != "" || e.HasNoHost || slices.Equal(partitions(a, owner), partitions(b, other)) {
				problems = append(problems, problem{
					subject: e.Host, near: "plugin", remedy: c.serviceRemedy(e.Host, "Give each preview its own, or put the pull request's number into its name, with the parameter set."),
					message: fmt.Sprintf("all previews use %s (%s of %s), so each sees what the others write", e.Host, e.setting, subjectOf(owner)),
				})
			}
		}
	}
	return problems
}

// dataOfBaseline finds the databases and queues that a preview leaves to the baseline and still calls.
func dataOfBaseline(_ *checker, s *side) (problems []problem) {
	for _, result := range s.Results {
		for _, call := range result.Selection.Calls {
			from, to := result.Selection.Workloads[call.From], result.Selection.Workloads[call.To]
			if from.Reason.Runs() && !to.Reason.Runs() && s.servesData(to.ID) {
				problems = append(problems, problem{
					subject: subjectOfID(to.ID), near: "baseline",
					message: fmt.Sprintf("%s uses the data of %s in the baseline %s", subjectOfID(from.ID), subjectOfID(to.ID), result.Settings.Baseline),
					remedy:  "List that server in the parameter only or keep too, and each preview runs its own.",
				})
			}
		}
	}
	return problems
}

// servesData goes by the ports of a workload that was dropped.
func (s *side) servesData(id manifest.ID) bool {
	return slices.ContainsFunc(s.cuts, func(cut preview.Cut) bool {
		isDataPort := func(port manifest.Field) bool { return address.IsDataPort(fmt.Sprint(port.Value)) }
		return manifest.Identify(cut.Object) == id && (manifest.KindOf(id).Answers != "" ||
			slices.ContainsFunc(manifest.Find(cut.Object, "spec.template.spec.containers.*.ports.*.containerPort"), isDataPort))
	})
}
