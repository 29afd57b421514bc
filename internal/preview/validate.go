package preview

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// InvalidName is a name, label or host that the API server would refuse.
type InvalidName struct {
	// Subject is the resource as Kind/name, or the parameter.
	Subject string
	Path    manifest.Path
	// Text is cut short, and has no secret in it.
	Text, Problem string
	// Place is that of the placeholder that went into it. It is the zero Place where none did.
	Place  fill.Place
	Remedy string
}

func (n InvalidName) String() string {
	return fmt.Sprintf("%s: %s: %q is not valid: %s; %s", n.Subject, n.Path, n.Text, n.Problem, n.Remedy)
}

// InvalidNamesError lists the first invalid names of a render.
type InvalidNamesError struct{ Names []InvalidName }

func (e *InvalidNamesError) Error() string {
	lines := make([]string, len(e.Names))
	for i, name := range e.Names {
		lines[i] = name.String()
	}
	return strings.Join(lines, "\n")
}

// validator collects invalid names, each text once.
type validator struct {
	// suspects is made only when a name is at fault.
	suspects func() *suspects
	seen     map[formAndText]bool
	invalid  []InvalidName
}

type formAndText struct {
	form manifest.Form
	text string
}

func newValidator(filled []fill.Text) *validator {
	return &validator{suspects: sync.OnceValue(func() *suspects { return newSuspects(filled) }), seen: map[formAndText]bool{}}
}

// validate checks names, labels and hosts.
func (d *draft) validate() error {
	if !d.validates(d.built) {
		return nil
	}
	mayBeUnfilled := slices.ContainsFunc(d.built.Manifests, func(text string) bool { return strings.Contains(text, "${") })
	v := newValidator(d.built.Filled)
	for object := range d.each() {
		subject := manifest.Identify(object).String
		for name := range until(d, manifest.Names(object)) {
			v.check(subject, name)
		}
		if mayBeUnfilled {
			manifest.EachUnfilledReference(object, func(name manifest.Name) { v.check(subject, name) })
		}
	}
	return v.result()
}

// noteInvalidNames lists what the API server would refuse in a plain source, which renders as it does in Argo CD.
func (d *draft) noteInvalidNames(result *Result) error {
	if !d.Explain || d.validates(d.built) {
		return nil
	}
	v := newValidator(nil)
	for text := range until(d, d.built.Manifests) {
		object, err := manifest.DecodeWithoutData(text)
		if err != nil {
			return err
		}
		if manifest.IsNeverApplied(object) {
			continue
		}
		for _, name := range manifest.Names(object) {
			v.check(manifest.Identify(object).String, name)
		}
	}
	d.maskNames(v.invalid)
	result.InvalidNames = v.invalid
	return nil
}

func (d *draft) validateNewHosts() error {
	v := newValidator(d.FilledHosts)
	subject := func() string { return "parameter hosts" }
	for _, old := range slices.Sorted(maps.Keys(d.Hosts)) {
		v.check(subject, manifest.Name{Path: manifest.Path{old}, Form: manifest.HostName, Text: d.Hosts[old]})
	}
	return v.result()
}

func (v *validator) check(subject func() string, name manifest.Name) {
	key := formAndText{name.Form, name.Text}
	if len(v.invalid) == mostProblemsShown || v.seen[key] {
		return
	}
	v.seen[key] = true
	problem := name.Form.Problem(name.Text)
	if problem == "" {
		name, problem = v.tooLongForDNS(name)
	}
	if problem == "" {
		return
	}
	invalid := InvalidName{Subject: subject(), Path: shownPath(name.Path), Text: name.Text, Problem: problem}
	invalid.Place, invalid.Remedy = v.cause(name)
	v.invalid = append(v.invalid, invalid)
}

// tooLongForDNS finds a host that the API server takes, but that a variable has made too long to be looked up.
func (v *validator) tooLongForDNS(name manifest.Name) (asHost manifest.Name, problem string) {
	if name.Form != manifest.RouteHost && name.Form != manifest.IngressHost {
		return name, ""
	}
	name.Form = manifest.HostName
	problem = name.Form.Problem(name.Text)
	if problem == "" {
		return name, ""
	}
	if _, blamed := v.suspects().blame(name); !blamed {
		return name, ""
	}
	return name, problem
}

// cause blames a variable only if one went into the name.
func (v *validator) cause(name manifest.Name) (fill.Place, string) {
	if strings.Contains(name.Text, "${") {
		return fill.Place{}, "check the variable's name, and that it is set"
	}
	if filled, blamed := v.suspects().blame(name); blamed {
		return filled.Place, "pass the variable through |slug, or |slug:N to shorten it"
	}
	return fill.Place{}, "correct it where it is written"
}

func (v *validator) result() error {
	if len(v.invalid) == 0 {
		return nil
	}
	return &InvalidNamesError{v.invalid}
}
