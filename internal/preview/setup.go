package preview

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
	"github.com/kustomize-preview/kustomize-preview/internal/preview/supply"
)

// How many seconds a pod waits for what may never come. It then goes on, and fails or retries by itself.
const (
	patienceForServers = 300
	patienceForSteps   = 120
)

// step is an entry of setup, with its Job.
type step struct {
	supply.Step
	index int
	job   manifest.Object
	// from is the workload that a command's Job is a copy of.
	from manifest.Object
	// isLate is true for a hook that production runs once its pods are healthy.
	isLate bool
}

// stepOf returns nil for any other resource.
func (d *draft) stepOf(object manifest.Object) *step {
	if len(d.steps) == 0 || manifest.Text(object, "kind") != "Job" {
		return nil
	}
	for _, next := range d.steps {
		if reflect.ValueOf(next.job).Pointer() == reflect.ValueOf(object).Pointer() {
			return next
		}
	}
	return nil
}

func (d *draft) stepError(index int, at, problem string) error {
	return fmt.Errorf("%s: step %d: %s", d.Origins.Of(setup, strconv.Itoa(index), at), index+1, problem)
}

// isNamed takes a * at the end for any rest, since a chart may put a version into a Job's name.
func isNamed(name, wanted string) bool {
	stem, isOpen := strings.CutSuffix(wanted, "*")
	return name == wanted || isOpen && strings.HasPrefix(name, stem)
}

// findForStep returns the candidate that has that name, or else the names of all. A name that is exact wins.
func (d *draft) findForStep(wanted string, nameOf func(object manifest.Object, name string) string) (found manifest.Object, names []string) {
	for object := range d.each() {
		name := manifest.NameOrStem(object)
		if nameOf(object, name) == "" {
			continue
		}
		d.spend(400 + 4*len(name))
		if nameOf(object, name) == wanted {
			return object, nil
		}
		names = append(names, nameOf(object, d.built.Move.BaseName(name)))
		if found == nil && isNamed(names[len(names)-1], wanted) {
			found = object
		}
	}
	if found == nil {
		names = d.forSuggestion(names)
	}
	return found, names
}

// adoptJobs makes plain Jobs of the hooks that setup names, before detachFrom would drop them.
func (d *draft) adoptJobs() error {
	for index, given := range d.Setup {
		next := &step{Step: given, index: index}
		if given.Job != "" {
			if err := d.adopt(next); err != nil && !d.IsEarlier {
				return err
			}
		}
		if next.job != nil || given.Job == "" {
			d.steps = append(d.steps, next)
		}
	}
	if len(d.steps) == 0 {
		return nil
	}
	// Argo CD may delete a hook as soon as the other hooks have run.
	needed := d.neededBy(func(object manifest.Object) bool { return d.stepOf(object) != nil })
	for object := range d.each() {
		if id := manifest.Identify(object); needed[id.Kind+"/"+id.Name] && len(manifest.HookOf(object)) > 0 {
			d.applyTo(object, setup, unhook, stripWaves)
		}
	}
	return nil
}

func (d *draft) adopt(s *step) error {
	job, names := d.findForStep(s.Job, func(object manifest.Object, name string) string {
		if id := manifest.Identify(object); id.Is("batch", "Job") || id.Is("", "Pod") && len(manifest.HookOf(object)) > 0 {
			return name
		}
		return ""
	})
	switch {
	case job == nil:
		return d.stepError(s.index, s.Job, fmt.Sprintf("the render has no Job or hook named %q; %s", manifest.Shorten(s.Job, longestTextShown), supply.Choices(s.Job, names)))
	case d.stepOf(job) != nil:
		return d.stepError(s.index, s.Job, manifest.Identify(job).String()+" is an earlier step too; list it once")
	case manifest.Identify(job).Kind == "Pod":
		becomeJob(job)
	}
	containers := manifest.Maps(job, "spec.template.spec.containers.*")
	if len(containers) == 0 {
		return d.stepError(s.index, s.Job, manifest.Identify(job).String()+" has no container; give it one")
	}
	for _, container := range containers {
		if s.Once && len(manifest.List(container, "command")) == 0 {
			return d.stepError(s.index, "once", fmt.Sprintf("once needs a command, and the container %s of %s leaves that to its image; "+
				"give it one with the parameter patches, or write the step with in and run", manifest.Shorten(manifest.Text(container, "name"), longestLabel), manifest.Identify(job)))
		}
	}
	s.job, s.isLate = job, manifest.HookOf(job).After()
	unhook(job)
	stripWaves(job)
	// A step stays outside the mesh.
	if !slices.ContainsFunc(manifest.Containers(job), address.IsSQLProxy) {
		d.dropCallsToQuit(job)
	}
	return nil
}

// addCommands makes the Jobs of the steps with in and run. It comes after set, so that they have their workload's values.
func (s *stock) addCommands() error {
	var failure error
	s.steps = slices.DeleteFunc(s.steps, func(next *step) bool {
		if next.job != nil || s.ended() {
			return false
		}
		err := s.addCommand(next)
		if !s.IsEarlier {
			failure = cmp.Or(failure, err)
		}
		return err != nil
	})
	return failure
}

func (s *stock) addCommand(next *step) error {
	workload, names := s.findForStep(next.In, func(object manifest.Object, name string) string {
		if len(manifest.Pods(object)) == 0 || s.stepOf(object) != nil && s.stepOf(object).from != nil {
			return ""
		}
		return manifest.Text(object, "kind") + "/" + name
	})
	if workload == nil {
		return s.stepError(next.index, next.In, fmt.Sprintf("the preview has no workload %q; %s", manifest.Shorten(next.In, longestTextShown), supply.Choices(next.In, names)))
	}
	const copiesOfText = 60
	original, id := manifest.Map(manifest.Pods(workload)[0].Value), manifest.Identify(workload)
	text, _ := manifest.Encode(original) // Decoded JSON always encodes.
	if s.spend(copiesOfText * len(text)); s.ended() {
		return nil
	}
	template := manifest.Copy(map[string]any{"spec": original["spec"]})
	for _, field := range manifest.Find(original, "metadata.labels metadata.annotations") {
		manifest.Ensure(template, "metadata")[field.Path.Last()] = manifest.Copy(field.Value)
	}
	container := mainContainer(template, next.Container, s.built.Move.BaseName(id.Name))
	if container == nil {
		names := s.forSuggestion(manifest.Texts(template, "spec.containers.*.name"))
		return s.stepError(next.index, next.Container, fmt.Sprintf("%s has no container %q; %s", id, manifest.Shorten(next.Container, longestTextShown), supply.Choices(next.Container, names)))
	}
	keepOnlyContainer(manifest.Map(template, "spec"), container, manifest.Texts(workload, "spec.volumeClaimTemplates.*.metadata.name"))
	next.from = workload
	next.job = s.Resource("batch/v1", "Job", fmt.Sprintf("setup-%d-%s", next.index+1, s.built.Move.BaseName(id.Name)), map[string]any{"spec": map[string]any{"template": template}})
	if len(s.present.Of("Job", manifest.Identify(next.job).Name)) > 0 {
		return s.stepError(next.index, next.In, "the render has a "+manifest.Identify(next.job).String()+" already; rename that")
	}
	s.objects = append(s.objects, next.job)
	return s.setCommand(next, container)
}

func (s *stock) setCommand(next *step, container map[string]any) error {
	var command []any
	for i, argument := range next.Run {
		value := s.fill(setup, argument)
		if s.spendOnText(value.Text); value.IsGenerated {
			name := fmt.Sprintf("SETUP_%d_ARGUMENT_%d", next.index+1, i)
			entry, _ := s.variableOf(container, name)
			if err := s.assign(next.job, entry, name, value); err != nil {
				return err
			}
			value.Text = "$(" + name + ")"
		}
		command = append(command, value.Text)
	}
	delete(container, "args")
	container["command"] = command
	return nil
}

// mainContainer returns the one with that name. With none given, it goes by kubectl's annotation, then by the
// workload's name, and then takes the first.
func mainContainer(template map[string]any, given, workload string) map[string]any {
	containers := manifest.Maps(template, "spec.containers.*")
	names := []string{given}
	if given == "" && len(containers) > 0 {
		names = []string{manifest.Annotation(template, manifest.DefaultContainer), workload, manifest.Text(containers[0], "name")}
	}
	for _, name := range names {
		if at := slices.IndexFunc(containers, func(container map[string]any) bool { return manifest.Text(container, "name") == name }); at >= 0 {
			return containers[at]
		}
	}
	return nil
}

// keepOnlyContainer leaves the init containers too, since they may write its configuration. One that only waits may
// be waiting for this very step.
func keepOnlyContainer(pod, container map[string]any, claimTemplates []string) {
	pod["containers"] = []any{container}
	strip(pod, slices.DeleteFunc(manifest.Find(pod, "initContainers.*"), func(init manifest.Field) bool {
		return !strings.Contains(manifest.Text(init.Value, "name"), "wait")
	}))
	isMounted := map[string]bool{}
	for _, name := range manifest.Texts(pod, manifest.Patterns("containers.* initContainers.*").Below("volumeMounts.*.name volumeDevices.*.name")) {
		isMounted[name] = true
	}
	isTemplate := map[string]bool{}
	for _, name := range claimTemplates {
		isTemplate[name] = true
	}
	volumes := slices.DeleteFunc(manifest.List(pod, "volumes"), func(volume any) bool {
		return !isMounted[manifest.Text(volume, "name")] || isTemplate[manifest.Text(volume, "name")]
	})
	for _, name := range claimTemplates {
		volumes = append(volumes, map[string]any{"name": name, "emptyDir": map[string]any{}})
	}
	if pod["volumes"] = volumes; len(volumes) == 0 {
		delete(pod, "volumes")
	}
	stripAt(pod, "hostname subdomain topologySpreadConstraints readinessGates affinity.podAntiAffinity")
}

// hideStepsFromServices takes off each label by which a Service would send requests to a step's pod.
func (d *draft) hideStepsFromServices() {
	for object := range d.each() {
		selector := manifest.Map(object, "spec", "selector")
		if len(d.steps) == 0 || !manifest.Is(object, "", "Service") {
			continue
		}
		for _, next := range d.steps {
			d.spend(1 + len(selector))
			if labels := manifest.Map(next.job, "spec", "template", "metadata", "labels"); selectsPlainly(selector, labels) {
				maps.DeleteFunc(labels, func(key string, _ any) bool { return selector[key] != nil })
			}
		}
	}
}

// finishStep has the step's Job wait for its turn. It returns the content that the Job reads, since a change to a
// migration in a ConfigMap has to run it too.
func (n jobNamer) finishStep(s *step) (read string) {
	const perStep, retries = 60 << 10, 2
	n.spend(perStep + 300*len(n.brought))
	template := manifest.Map(s.job, "spec", "template")
	pod := manifest.Map(template, "spec")
	read = n.contentReadBy(s.job)
	wait := &supply.Wait{}
	wait.ForServers(0, n.addressesOf(func(string) bool { return true })...)
	wait.ForServers(patienceForServers, n.brought...)
	if at := slices.Index(n.steps, s); at > 0 {
		before := n.steps[at-1]
		wait.ForStep(0, before.index, n.newName(manifest.Identify(before.job).Name))
	}
	// An init container can have none of these.
	stripAt(pod, manifest.Patterns("containers.*").Below("livenessProbe readinessProbe startupProbe lifecycle ports restartPolicy")+" activeDeadlineSeconds")
	manifest.Ensure(template, "metadata", "annotations")[manifest.DefaultContainer] = manifest.Text(mainContainer(template, "", ""), "name")
	manifest.Ensure(template, "metadata", "labels")[supply.StepLabel] = strconv.Itoa(s.index + 1)
	n.followVolumes(s, pod)
	supply.LeaveMesh(template)
	n.Sequence(pod, wait, s.index, s.Step)
	pod["restartPolicy"] = "Never"
	evicted := map[string]any{"action": "Ignore", "onPodConditions": []any{map[string]any{"type": "DisruptionTarget", "status": "True"}}}
	s.job["spec"] = map[string]any{"backoffLimit": json.Number(strconv.Itoa(retries)), "podFailurePolicy": map[string]any{"rules": []any{evicted}}, "template": template}
	supply.Resettable(s.job)
	return read
}

func (d *draft) contentReadBy(job manifest.Object) string {
	var parts []string
	for read := range until(d, manifest.Reads(job)) {
		for object := range d.each() {
			if d.spend(1); !manifest.Is(object, "", read.Kind) || manifest.Identify(object).Name != read.Name {
				continue
			}
			content := manifest.ContentOf(object, read.Name)
			for key := range content.Keys {
				if d.spend(200 + len(read.Keys) + 6*len(key+content.Value(key))); read.Takes(key) {
					parts = append(parts, key+"="+content.Value(key))
				}
			}
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, "\x00")
}

// followVolumes puts a command beside its workload's pod if both mount a claim, since most attach to one node.
func (d *draft) followVolumes(s *step, pod map[string]any) {
	if s.from == nil || len(manifest.Find(pod, "volumes.*.persistentVolumeClaim")) == 0 || !isLasting(s.from) || !manifest.Runs(s.from) {
		return
	}
	id := manifest.Identify(s.from)
	if slices.ContainsFunc(d.objects, func(object manifest.Object) bool { return manifest.Identify(object) == id }) {
		term := map[string]any{"topologyKey": "kubernetes.io/hostname", "labelSelector": manifest.Selector(s.from)}
		manifest.Ensure(pod, "affinity")["podAffinity"] = map[string]any{"requiredDuringSchedulingIgnoredDuringExecution": []any{term}}
	}
}

func (d *draft) addressesOf(isChosen func(service string) bool) (addresses []supply.Address) {
	for _, service := range d.Services {
		if isChosen(service.Name) {
			addresses = append(addresses, supply.Address{Host: service.Name, Port: service.Port})
		}
	}
	return addresses
}

// addWaiters has each workload that was given a service wait for it, and for its schema. Otherwise its pod would crash,
// and Kubernetes would try again later each time. It does not wait for a seed or a late hook, which may call it.
func (d *draft) addWaiters() error {
	// In a mesh, an init container may have no network.
	if len(d.users) == 0 || len(d.controlPlanes()) > 0 {
		return nil
	}
	var awaited *step
	for _, next := range d.steps {
		if next.Once || next.isLate {
			break
		}
		awaited = next
	}
	for next := range until(d, d.users) {
		const perWaiter = 16 << 10
		d.spend(perWaiter + 1000*len(next.services))
		wait := &supply.Wait{}
		wait.ForServers(patienceForServers, d.addressesOf(func(service string) bool { return slices.Contains(next.services, service) })...)
		if awaited != nil && !d.isServer[manifest.Identify(next.workload)] {
			wait.ForStep(patienceForSteps, awaited.index, manifest.Identify(awaited.job).Name)
		}
		for _, pod := range manifest.Maps(next.workload, manifest.KindFor(next.workload).Pods.Below("spec")) {
			pod["initContainers"] = append([]any{d.Waiter(wait)}, manifest.List(pod, "initContainers")...)
		}
	}
	return nil
}
