package build

import (
	"encoding/json"
	"fmt"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build/chart"
	"github.com/kustomize-preview/kustomize-preview/internal/cache"
	"github.com/kustomize-preview/kustomize-preview/internal/external/store"
)

// dependOnHelm says that the build renders a chart, which sees the cluster's version, its APIs and these variables.
// It fails if the build has to start again without tokens.
func (c *charts) dependOnHelm(variables ...string) error {
	// A chart can do anything with a value.
	c.session.recording.Stop(cache.Chart)
	c.session.builder.host.DependOn(append(variables, application.VarKubeVersion, application.VarKubeAPIs)...)
	return c.session.recording.Refusal()
}

// render returns what helm template prints. Name is for messages, and scope tells apart the releases of one chart in a build.
func (c *charts) render(name, scope string, loaded chart.Chart, release chart.Release) ([]byte, error) {
	s, host := c.session, c.session.builder.host
	given, _ := json.Marshal(release) // Texts and bytes always encode.
	key := store.KeyOf("chart", loaded.Digest(), string(given))
	var out chart.Output
	if kept, found := host.Recall(key); found {
		err := json.Unmarshal(kept, &out)
		c.outsideSchemas = append(c.outsideSchemas, out.OutsideSchemas...)
		return out.Text, err
	}
	chance := c.newChance(scope)
	out, err := loaded.Render(release, chance)
	if chance.Seeded != "" && s.target.Namespace != "" {
		c.needsKey = true
		if err := s.job.Application.Random.Err(fmt.Sprintf("chart %s calls %s, and", name, chance.Seeded)); err != nil {
			return nil, err
		}
	}
	if err != nil {
		return nil, fmt.Errorf("chart %s: %s", name, s.messages.shorten(err.Error()))
	}
	c.outsideSchemas, c.varies = append(c.outsideSchemas, out.OutsideSchemas...), c.varies || chance.Varies
	// What was drawn is for this preview alone.
	if !chance.IsUnused() {
		host.Uncacheable(cache.Chart)
	} else if s.job.Tokenize {
		kept, _ := json.Marshal(out)
		host.Keep(key, kept)
	}
	return out.Text, nil
}

func (c *charts) newChance(scope string) *chart.Chance {
	job := c.session.job
	chance := &chart.Chance{Now: job.StoppedAt}
	if !job.StoppedAt.IsZero() || c.session.target.Namespace != "" {
		chance.Seed = func(template, place string) []byte {
			return job.Application.Random.Bytes("chart", scope, template, place)
		}
	}
	return chance
}
