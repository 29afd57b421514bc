package move

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kustomize-preview/kustomize-preview/internal/local/scaffold"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

func refuseNotifications(format string, args ...any) error {
	return workspace.Usagef("--notifications does not fit this file: "+format, args...)
}

// addNotifications subscribes the template to the trigger, and puts the ConfigMap with that at the end of the file.
func (m *mover) addNotifications() error {
	if !m.Notifications {
		return nil
	}
	previews, err := m.describeForNotifications(m.original)
	if err != nil {
		return err
	}
	m.text, err = m.edited(func(d *document) error { return m.subscribe(d, previews) })
	if err != nil {
		return err
	}
	app, err := m.subscriber()
	if err != nil {
		return err
	}
	previews.Link = manifest.Annotation(app, scaffold.LinkAnnotation)
	configMap, err := previews.NotificationsYAML()
	m.notes = append(m.notes, previews.NotificationNotes()...)
	m.text = strings.TrimSuffix(m.text, "\n") + "\n---\n" + configMap
	return err
}

// describeForNotifications reads from the file what init otherwise takes from its flags and the git remote.
func (m *mover) describeForNotifications(d *document) (*scaffold.Previews, error) {
	var generators []*yaml.Node
	walk(at(d.set, "spec", "generators"), func(node *yaml.Node) {
		if generator := at(node, "pullRequest"); generator != nil {
			generators = append(generators, generator)
		}
	})
	if len(generators) != 1 || at(generators[0], "github") == nil {
		return nil, refuseNotifications("it takes one pullRequest generator, for GitHub; leave the flag out, and have CI post the link")
	}
	github := at(generators[0], "github")
	owner, repo := textAt(github, "owner"), textAt(github, "repo")
	if strings.Contains(owner+repo, "{{") {
		return nil, refuseNotifications("the template has to name one repository, and the generator's is %s/%s; leave the flag out, and have CI post the link", owner, repo)
	}
	previews := scaffold.ForNotifications(textAt(d.set, "metadata", "name"), owner, repo, textAt(github, "api"))
	previews.Version = m.Version
	previews.ControlPlane = cmp.Or(m.files.ControlPlane, textAt(d.set, "metadata", "namespace"), scaffold.DefaultControlPlane)
	if err := previews.CheckNotifications(); err != nil {
		return nil, refuseNotifications("%w", err)
	}
	return previews, nil
}

func (m *mover) subscribe(d *document, previews *scaffold.Previews) error {
	metadata := at(d.set, "spec", "template", "metadata")
	if metadata == nil {
		return refuseNotifications("its template has no metadata; write the Application's name there")
	}
	if at(metadata, "annotations") == nil {
		put(metadata, newText("annotations"), newMapping())
	}
	annotations := at(metadata, "annotations")
	if at(annotations, previews.Subscription()) != nil {
		return refuseNotifications("it has the annotation %s already; leave the flag out", previews.Subscription())
	}
	put(annotations, newText(previews.Subscription()), newText(""))
	put(annotations, newText(scaffold.CommitAnnotation), newText(m.parameter("head_sha")))
	return nil
}

// subscriber returns a pull request's Application, if the trigger would work for it.
func (m *mover) subscriber() (manifest.Object, error) {
	apps, err := m.sampleApplications()
	if err != nil {
		return nil, refuseNotifications("%w", err)
	}
	switch {
	case len(apps) != 1:
		return nil, refuseNotifications("a pull request makes %d Applications, and the comment is for one; leave the flag out", len(apps))
	case len(manifest.List(apps[0].Object, "spec", "sources")) > 0:
		return nil, refuseNotifications("the trigger is for an Application with source, and this one has sources; leave the flag out")
	case manifest.Annotation(apps[0].Object, scaffold.CommitAnnotation) != samplePulls(m.set)[0].SHA:
		return nil, refuseNotifications("templatePatch or a generator's template replaces the annotations; move them to the set's template first")
	}
	return apps[0].Object, nil
}
