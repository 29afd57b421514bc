package supply

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/text/yamltext"
)

// Step is an entry of the parameter setup. It has Job, or In and Run.
type Step struct {
	Job string
	// In is a workload's Kind/name, and Container one of its containers, or "".
	In, Container string
	Run           []Template
	Once          bool
	// ID is the same for every push. Live previews have their marks of Once under it.
	ID string
}

// StepFields lists what a step may have.
func StepFields() []string { return []string{"job", "in", "run", "container", "once"} }

// ReadSetup reads the parameter. A fault is left in r.Err.
func ReadSetup(r *application.Reader, text application.YAML, services []Service) (steps []Step) {
	const parameter = "setup"
	root := parse(r, parameter, text)
	if !root.IsList() {
		r.Fail(application.Invalid(parameter, "it must be a YAML list of steps"))
	}
	earlier := map[string]int{}
	for i, item := range root.Items() {
		e := entry{r, parameter, strconv.Itoa(i), fmt.Sprint("step ", i+1)}
		step, written := readStep(e, item, services)
		// One command may be listed twice.
		earlier[written]++
		step.ID = manifest.Hash(fmt.Sprint(written, earlier[written]))
		steps = append(steps, step)
	}
	return steps
}

func readStep(e entry, fields yamltext.Node, services []Service) (step Step, written string) {
	var place string
	var command []string
	for _, field := range fields.Pairs() {
		switch name := field.Key.Text(); name {
		case "job":
			step.Job, place = strings.TrimPrefix(e.text(field), "Job/"), strings.TrimPrefix(field.Value.Text(), "Job/")
		case "in":
			step.In, place = e.text(field), field.Value.Text()
		case "container":
			step.Container = e.text(field)
		case "run":
			if !field.Value.IsList() {
				e.fail(name, "run takes a list, as in [bin/migrate, --all] or [sh, -c, 'one && two']")
			}
			command = e.sources(field)
		case "once":
			text := e.text(field)
			var err error
			if step.Once, err = strconv.ParseBool(text); err != nil {
				e.fail(text, "once is true or false, and not %s", shown(text))
			}
		default:
			e.fail(name, "a step has no field %s; %s", shown(name), Choices(name, StepFields()))
		}
	}
	for _, argument := range command {
		step.Run = append(step.Run, e.template(argument, services))
	}
	isJob := step.Job != "" && step.In+step.Container == "" && len(command) == 0
	if isCommand := step.Job == "" && step.In != "" && len(command) > 0; !isJob && !isCommand {
		e.fail("", "write either {job: NAME}, or {in: Deployment/NAME, run: [COMMAND, ARGUMENT]}")
	}
	return step, fmt.Sprintf("%q", append([]string{place}, command...))
}
