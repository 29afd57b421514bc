package check_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/kustomize-preview/kustomize-preview/internal/local/check"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/manifesttest"
	"github.com/kustomize-preview/kustomize-preview/internal/text/terminal"
)

func accepting(lines ...string) string {
	return "annotations:\n    " + check.AcceptAnnotation + ": |\n      " + strings.Join(lines, "\n      ")
}

func TestASubjectIsTheSameForEveryPreview(t *testing.T) {
	named := func(text string) string { return own + `, {name: nameSuffix, string: "` + text + `"}` }
	accounts := func(names ...string) (resources list) {
		for _, name := range names {
			resources = append(resources, resource("v1 ServiceAccount", annotated(name, "eks.amazonaws.com/role-arn: live"), ""))
		}
		return resources
	}
	web := accounts("web")
	tell(t, "production-credentials", []story{
		{name: "a number", production: web, parameters: named("-pr-{{number}}"), want: list{"ServiceAccount/web-pr-*"}},
		{name: "a prefix", production: web, parameters: own + `, {name: namePrefix, string: "pr{{number}}-"}`, want: list{"ServiceAccount/pr*-web"}},
		{name: "a branch", production: web, parameters: named("-{{branch_slug}}"), want: list{"ServiceAccount/web-*"}},
		{name: "a commit", production: web, parameters: named("-{{head_short_sha}}"), want: list{"ServiceAccount/web-*"}},
		{name: "a number of its own", production: accounts("s3", "s4"), want: list{"ServiceAccount/s3", "ServiceAccount/s4"}},
		{
			name: "names that are alike", production: accounts("web", "web-admin", "web2"), parameters: named("-{{number}}"),
			want: list{"ServiceAccount/web-*", "ServiceAccount/web-admin-*", "ServiceAccount/web2-*"},
		},
	})
	reader := resource("batch/v1 Job", "migrate", "spec: {template: "+pod("volumeMounts: [{name: a}]", "volumes: [{name: a, hostPath: {path: /data}}]")+"}")
	tell(t, "takes-from-production", []story{
		{name: "a hash", production: list{reader}, parameters: detach + images("example.test/web:{{head_sha}}"), want: list{"Job/migrate"}},
	})
}

// needy has the findings missing-reference Secret/db and takes-from-production ClusterRole/reader.
func needy(set edits) story {
	return story{
		production: list{deployment("envFrom: [{secretRef: {name: db}}]", ""), clusterRole("reader")},
		parameters: own + images("example.test/web:{{head_sha}}"), set: set,
	}
}

func TestAccept(t *testing.T) {
	const missing, taken = "missing-reference Secret/db", "takes-from-production ClusterRole/reader"
	for name, c := range map[string]struct {
		annotation string
		left       list
		summary    string
	}{
		"nothing":             {"", list{taken, missing}, "1 error, 1 warning."},
		"an error":            {accepting(taken), list{missing}, "0 errors, 1 warning, 1 accepted."},
		"everything":          {accepting(missing, taken), nil, "no problems, 2 accepted."},
		"twice":               {accepting(missing, missing), list{taken}, "1 error, 0 warnings, 1 accepted."},
		"comments and spaces": {accepting("# why", "", "missing-reference   Secret/db  # by hand", taken), nil, "no problems, 2 accepted."},
		"CRLF in the value":   {`annotations: {kustomize-preview/accept: "` + missing + `\r\n` + taken + `\r\n"}`, nil, "no problems, 2 accepted."},
		"CRLF in the file":    {strings.ReplaceAll(accepting(missing, taken), "\n", "\r\n"), nil, "no problems, 2 accepted."},
		"another subject":     {accepting(taken, missing+"2"), list{missing, "unused-accept " + missing + "2"}, "0 errors, 2 warnings, 1 accepted."},
		"another code":        {accepting(taken, "no-entry Secret/db"), list{missing, "unused-accept no-entry Secret/db"}, "0 errors, 2 warnings, 1 accepted."},
	} {
		t.Run(name, func(t *testing.T) {
			report := needy(edits{"#metadata": c.annotation}).check(t)
			var left list
			for _, finding := range report.Findings {
				left = append(left, finding.Code+" "+finding.Subject)
			}
			if text := report.Text(terminal.Plain); !slices.Equal(left, c.left) || !strings.Contains(text, "Checked 5 previews: "+c.summary) {
				t.Errorf("want %q and %q, got:\n%s", c.left, c.summary, text)
			}
		})
	}
}

func TestAnUnusedEntryPointsAtItsLine(t *testing.T) {
	report := needy(edits{"#metadata": accepting("missing-reference Secret/db", "missing-reference Secret/gone-*")}).check(t)
	last := report.Findings[len(report.Findings)-1]
	if last.Code != "unused-accept" || last.Severity != check.Warning || last.Line != 8 || last.AcceptLine() != "" {
		t.Errorf("got %+v", last)
	}
}

func TestTheLineThatARemedyShowsAcceptsIt(t *testing.T) {
	s := story{production: list{deployment("", ""), service("web", "selector: {app: web}"), site("")}, in: "shop", parameters: suffix}
	before := s.check(t)
	var lines list
	for _, finding := range before.Findings {
		line := finding.Code + " " + finding.Subject
		lines = append(lines, line)
		for _, output := range []string{before.Text(terminal.Plain), before.JSON(), before.GitHub()} {
			if !strings.Contains(output, line) {
				t.Errorf("%q is not in:\n%s", line, output)
			}
		}
	}
	s.set = edits{"#metadata": accepting(lines...)}
	if after := s.check(t); len(lines) == 0 || len(after.Findings) > 0 || after.Accepted != len(lines) {
		t.Errorf("with %q accepted:\n%s", lines, after.Text(terminal.Plain))
	}
}

func TestJSONHasTheReleasedFields(t *testing.T) {
	var got struct {
		Previews, Errors, Warnings int
		Findings                   []map[string]any
	}
	must(t, json.Unmarshal([]byte(needy(nil).check(t).JSON()), &got))
	if got.Previews != 5 || got.Errors != 1 || got.Warnings != 1 || len(got.Findings) != 2 {
		t.Fatalf("got %+v", got)
	}
	for _, field := range []string{"severity", "code", "subject", "message", "remedy", "file", "line"} {
		if got.Findings[0][field] == nil {
			t.Errorf("a finding has no %s", field)
		}
	}
}

func TestSize(t *testing.T) {
	asking := func(resources string) string { return deployment("resources: {"+resources+"}", "") }
	template := pod("resources: {requests: {cpu: 250m, memory: 512Mi}}", "")
	const claim = "spec: {resources: {requests: {storage: 10Gi}}}"
	scaler := resource("autoscaling/v2 HorizontalPodAutoscaler", "web", "spec: {minReplicas: 4, scaleTargetRef: {kind: Deployment, name: web}}")
	const starters = "initContainers: [{resources: {requests: {cpu: 2}}}, {restartPolicy: Always, resources: {requests: {memory: 1Gi}}}]"
	for want, resources := range map[string]list{
		"1 resource, 1 pod":                       {asking("")},
		"1 resource, 1 pod, 0.1 CPU":              {asking("requests: {cpu: 100m, memory: 0}")},
		"1 resource, 1 pod, 0.002 CPU":            {asking("requests: {cpu: 2m}")},
		"1 resource, 1 pod, 64Mi of memory":       {asking("requests: {cpu: 0, memory: 64Mi}")},
		"1 resource, 1 pod, 1 CPU, 8Gi of memory": {asking("requests: {cpu: 1}, limits: {cpu: 4, memory: 8Gi}")},
		"1 resource, 1 pod, 2 CPU, 2Gi of memory": {deployment("resources: {requests: {cpu: 1, memory: 1Gi}}", starters)},
		"2 resources, 4 pods, 2 CPU":              {asking("requests: {cpu: 500m}"), scaler},
		"2 resources, 0 pods":                     {cronJob(template), job(annotated("test", "helm.sh/hook: test"))},
		"1 resource, 0 pods, 10Gi of storage":     {resource("v1 PersistentVolumeClaim", "uploads", claim)},
		"2 resources, 0 pods, 1 load balancer":    {service("a", "type: LoadBalancer"), service("b", "type: NodePort")},
		"1 resource, 3 pods, 0.75 CPU, 1.5Gi of memory, 30Gi of storage": {
			resource("apps/v1 StatefulSet", "db", "spec: {replicas: 3, template: "+template+", volumeClaimTemplates: [{"+claim+"}]}"),
		},
	} {
		if got := check.SizeOf(manifesttest.Parse(t, documents(resources))).String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheLastLinesSayWhatWasNotChecked(t *testing.T) {
	const size = "One preview: 2 resources, 0 pods.\n"
	claim := list{resource("example.test/v1 Database", "db", "")}
	for want, s := range map[string]story{
		size: {beside: project()},
		size + "Not checked: what it shares with production (give --against DIR).\n":                  {beside: project(), alone: true},
		size + "Not checked: the AppProject (put it in the file, or give --project FILE).\n":          {},
		size + "Not checked: kinds that we do not know: Database.example.test.\n":                     {beside: project(), production: claim},
		"0 warnings.\nNot checked: the resources, since no preview renders.\n":                        {set: edits{"path: previews": "path: missing"}},
		"0 warnings.\nNot checked: the resources, until the ApplicationSet's fields are corrected.\n": {set: edits{"parameters:": "parametres:"}},
	} {
		report := s.check(t)
		if got := report.Text(terminal.Plain); !strings.HasSuffix(got, want+report.Verdict()+"\n") {
			t.Errorf("want %q at the end of:\n%s", want, got)
		}
	}
}
