package build

import (
	"cmp"
	"errors"
	"fmt"
	"log"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build/output"
	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
)

// session is one run of kustomize.
type session struct {
	builder     *Builder
	job         Job
	readTarget  ReadTarget
	freshSchema bool
	// onlyNamespace is the attempt's.
	onlyNamespace *string
	recording     *cache.Recording
	filler        *fill.Filler
	target        Target
	source        sourceType

	workspace *workspace
	files     *files
	plugins   *plugins
	charts    *charts
	messages  messages
	root      root

	// inputs holds the files as they were written, where the hosts parameter needs them.
	inputs [][]byte
	// repeated are the resources of which only the last was kept.
	repeated []manifest.ID
	// failure is the first error of our own. Kustomize takes some errors as a reason to try something else,
	// so after one, every read is refused.
	failure error
}

// root is what is known of the application's own kustomization.
type root struct {
	// dir is its directory, as kustomize sees it.
	dir string
	// namespace is the destination, or its token, when ownNamespace is on.
	namespace             string
	move                  output.Move
	sorted, labelsManager bool
	// mayCopyNamespace is true when something runs after the move that could copy a namespace into a value.
	mayCopyNamespace bool
	// addsNamespace is true during the run that builds only the added Namespace.
	addsNamespace bool
}

func newSession(a attempt, probe *fill.Probe) *session {
	s := &session{builder: a.builder, job: a.job, readTarget: a.readTarget, freshSchema: a.freshSchema, onlyNamespace: a.onlyNamespace, recording: a.recording}
	s.filler = fill.New(fill.Options{
		Variables: a.job.Application.Variables, Limits: a.job.Limits, Schemas: a.builder.schemas, Observer: a.recording, Probe: probe,
		Literal: a.job.Native != nil, NameOf: a.job.Application.Origins.Of,
	})
	s.workspace = newWorkspace(a.builder.dir, a.builder.host, a.job.Limits)
	s.files = newFiles(s)
	s.plugins = &plugins{session: s}
	s.charts = &charts{session: s}
	s.messages = messages{session: s}
	return s
}

// fail records the first error, or that the build has to start again without tokens. It returns what it has recorded.
func (s *session) fail(err error) error {
	s.failure = cmp.Or(s.failure, err, s.recording.Refusal())
	return s.failure
}

// run returns kustomize's output. Every error of the run is masked here, whoever made it.
func (s *session) run() (objects []manifest.Object, err error) {
	stderr := log.Writer()
	log.SetOutput(maskedLog{s.messages, stderr})
	defer func() {
		log.SetOutput(stderr)
		err = errors.Join(s.filler.Mask(err), s.workspace.close())
	}()
	if s.freshSchema {
		openapi.ResetOpenAPI()
	}
	if err := s.readParameters(); err != nil {
		return nil, err
	}
	objects, err = s.objects()
	if err == nil {
		objects, err = s.addNamespace(objects)
	}
	_, unexplained := errors.AsType[kustomizeError](err)
	switch {
	case unexplained || errors.Is(err, fill.ErrUnset):
		// An unset variable is the likely cause of any failure that is not plainly something else.
		s.filler.RequireAll()
	case err != nil:
		return nil, err
	default:
		_ = s.filler.RequireResources(objects) // Missing has the details.
	}
	return objects, cmp.Or(s.filler.Missing(), err)
}

// reader fills parameters that the build uses as it would use that field.
func (s *session) reader(field fill.Field) *application.Reader {
	return &application.Reader{
		Expand:        func(name, source string) (string, error) { return s.filler.Parameter(name, source, field) },
		Origins:       s.job.Application.Origins,
		LacksVariable: func(value string) bool { return s.filler.Require(value) != nil },
	}
}

func (s *session) readParameters() error {
	if err := s.readSourceType(); err != nil {
		return err
	}
	afterBuild := s.reader(fill.Field{In: fill.AfterBuild})
	s.target = s.readTarget(afterBuild)
	if afterBuild.Err != nil {
		return afterBuild.Err
	}
	if s.target.Namespace != "" {
		namespace, err := s.filler.Parameter("ownNamespace", "${"+application.VarNamespace+"}", inRoot("namespace"))
		if err != nil {
			return err
		}
		s.root.namespace = namespace
	}
	return s.charts.readParameters()
}

func (s *session) options() *krusty.Options {
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified
	if s.job.Options.Unrestricted {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	// Plugins are on, but every configuration that kustomize sees is one of its own or a stub that calls back here.
	options.PluginConfig = types.EnabledPluginConfig(types.BploUseStaticallyLinked)
	options.PluginConfig.FnpLoadingOptions.EnableExec = true
	options.PluginConfig.HelmConfig = types.HelmConfig{
		Enabled: true, Command: s.workspace.shim(ShimHelm), KubeVersion: s.charts.kubeVersion, ApiVersions: s.charts.apiVersions,
	}
	return options
}

func (s *session) kustomize() (objects []manifest.Object, err error) {
	if err := s.writeWrapper(); err != nil {
		return nil, err
	}
	s.builder.attach(s)
	defer func() {
		s.builder.attach(nil)
		if cause := recover(); cause != nil {
			s.builder.tainted = true
			err = s.messages.explain(fmt.Errorf("kustomize could not handle this input; check its names, labels and annotations: %v", cause))
		}
		err = cmp.Or(s.failure, err)
	}()
	resources, err := krusty.MakeKustomizer(s.options()).Run(fileSystem{files: s.files}, s.root.dir)
	if err != nil {
		return nil, s.messages.explain(err)
	}
	return s.decode(resources)
}

func (s *session) decode(resources resmap.ResMap) ([]manifest.Object, error) {
	var objects []manifest.Object
	for _, resource := range resources.Resources() {
		object, err := s.decodeOne(&resource.RNode)
		if err != nil {
			return nil, err
		}
		// The library would name our own version, which may not even be a valid label.
		if labels := manifest.Map(object, "metadata", "labels"); s.root.labelsManager && labels != nil {
			labels[konfig.ManagedbyLabelKey] = "kustomize-" + Release
		}
		objects = append(objects, object)
	}
	return objects, nil
}

func (s *session) decodeOne(resource *yaml.RNode) (manifest.Object, error) {
	// Kustomize writes a file's name into origin annotations.
	clean := s.workspace.aliases.strip
	if object, isSure := (directReader{clean}).resource(resource.YNode()); isSure {
		return object, nil
	}
	text, err := resource.MarshalJSON()
	if err != nil {
		return nil, s.messages.explain(fmt.Errorf("%s/%s cannot be written as JSON; quote any key that is a number, and list no key twice: %w",
			resource.GetKind(), resource.GetName(), err))
	}
	return manifest.Decode(clean(string(text)))
}

// noteInput is told of each file as it was written.
func (s *session) noteInput(data []byte) {
	if s.target.HasHosts {
		s.inputs = append(s.inputs, data)
	}
}
