package preview

import (
	"cmp"
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

var (
	// The second form is that of the program k8s-wait-for.
	jobWord    = regexp.MustCompile(`^(jobs?(\.batch)?|job-w[er])$`)
	jobMention = regexp.MustCompile(`\bjobs?(\.batch)?[/ ][a-z0-9.-]+`)
)

// nameJobsBySpec has a Job run once for each spec. A Job's spec cannot change, and one that Kubernetes has
// cleaned up would be made again by the next sync. It runs last, since the other steps change specs.
func (d *draft) nameJobsBySpec() error {
	if len(d.DetachFrom)+len(d.Setup) == 0 {
		return nil
	}
	n := jobNamer{draft: d, jobs: map[string]manifest.Object{}, names: map[string]string{}}
	var names []string
	for object := range d.each() {
		id := manifest.Identify(object)
		isPlainJob := id.Is("batch", "Job") && id.Name != "" && !manifest.IsSkipped(object) && len(manifest.HookOf(object)) == 0
		if isPlainJob && len(d.DetachFrom) > 0 || d.stepOf(object) != nil {
			n.jobs[id.Name] = object
			names = append(names, id.Name)
		}
	}
	for name := range until(d, names) {
		n.newName(name)
	}
	if len(names) == 0 {
		return nil
	}
	for object := range d.each() {
		followJobs(object, n.newName)
	}
	return nil
}

// jobNamer names a Job after those that it waits for, since their names are a part of its spec.
type jobNamer struct {
	*draft
	jobs  map[string]manifest.Object
	names map[string]string
}

// newName returns what a Job is to be called, or the name itself if the render has no such Job.
func (n jobNamer) newName(name string) string {
	const longestName = 63
	job := n.jobs[name]
	if job == nil || n.ended() {
		return cmp.Or(n.names[name], name)
	}
	// A Job that names itself, or one that waits for it, finds no Job here the second time.
	delete(n.jobs, name)
	followJobs(job, n.newName)
	cut, read := Cut{Parameter: detachFrom, Object: job, Change: NamedBySpec}, ""
	if step := n.stepOf(job); step != nil {
		cut, read = Cut{Parameter: setup, Object: job, Change: BecameStep}, n.finishStep(step)
	} else {
		retry(job)
	}
	stripAt(job, "spec.ttlSecondsAfterFinished")
	stripSyncOptions(job, "Replace=true", "Force=true")
	spec, _ := manifest.Encode(job["spec"]) // Decoded JSON always encodes.
	stem, hashed := name, spec+read
	if room := longestName - len("-") - manifest.HashLength; len(stem) > room {
		// Two long names may differ only in the part that is cut.
		stem, hashed = strings.TrimRight(stem[:room], "-."), name+hashed
	}
	n.names[name] = stem + "-" + manifest.Hash(hashed)
	manifest.Ensure(job, "metadata")["name"] = n.names[name]
	n.cuts = append(n.cuts, cut)
	return n.names[name]
}

// retry has a Job try until it succeeds, since nothing waits for its database, its Secret or its image any more.
// It restarts in place: otherwise each try would leave a pod behind.
func retry(job manifest.Object) {
	pod := manifest.Map(job, "spec", "template", "spec")
	if pod == nil {
		return
	}
	stripAt(job, "spec.activeDeadlineSeconds spec.podFailurePolicy spec.backoffLimitPerIndex spec.maxFailedIndexes spec.template.spec.activeDeadlineSeconds")
	manifest.Map(job, "spec")["backoffLimit"] = json.Number(strconv.Itoa(math.MaxInt32))
	pod["restartPolicy"] = "OnFailure"
}

// followJobs renames a Job where a workload waits for it, and where a Role lets it do that.
func followJobs(object manifest.Object, newName func(string) string) {
	for _, roleRule := range manifest.Maps(object, "rules.*") {
		if !slices.Contains(manifest.Texts(roleRule, "resources.*"), "jobs") {
			continue
		}
		for _, field := range manifest.Find(roleRule, "resourceNames.*") {
			manifest.Set(roleRule, field.Path, newName(manifest.Text(field.Value)))
		}
	}
	followInArguments(object, newName)
}

func followInArguments(object manifest.Object, newName func(string) string) {
	for _, container := range manifest.Containers(object) {
		previous := ""
		for _, field := range manifest.Find(container, "command.* args.*") {
			text := manifest.Text(field.Value)
			if changed := withRenamedJobs(previous, text, newName); changed != text {
				manifest.Set(container, field.Path, changed)
			}
			previous = text
		}
	}
}

// withRenamedJobs rewrites "job/NAME" and "job NAME" in an argument. Previous is the argument before it.
func withRenamedJobs(previous, text string, newName func(string) string) string {
	if jobWord.MatchString(previous) {
		return newName(text)
	}
	if !strings.Contains(text, "job") {
		return text
	}
	return jobMention.ReplaceAllStringFunc(text, func(mention string) string {
		at := strings.LastIndexAny(mention, "/ ") + 1
		return mention[:at] + newName(mention[at:])
	})
}

// WaitsForJob reports whether a container's arguments name that Job, as those of kubectl wait do.
func WaitsForJob(object manifest.Object, job string) bool {
	waits := false
	note := func(name string) string {
		waits = waits || name == job
		return name
	}
	followInArguments(object, note)
	return waits
}
