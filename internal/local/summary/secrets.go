package summary

import (
	"context"
	"slices"

	"github.com/kustomize-preview/kustomize-preview/internal/local/check"
	"github.com/kustomize-preview/kustomize-preview/internal/local/plan"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/text/secret"
)

// secrets hides the values of Secrets where other resources repeat them, as when one variable fills a Secret and an argument.
type secrets struct {
	ctx    context.Context
	values secret.Texts
	// apartFromNames lacks the values that are a workload's name, as a database's user often is. Findings are about names.
	apartFromNames secret.Texts
}

func newSecrets(ctx context.Context, previews []workspace.Preview) secrets {
	var objects []manifest.Object
	workloads := map[string]bool{}
	for _, next := range place(previews) {
		objects = append(objects, next.object)
		if manifest.RunsPods(next.object) {
			workloads[next.id.Name] = true
		}
	}
	values := plan.SecretValues(objects)
	return secrets{ctx, values, slices.DeleteFunc(slices.Clone(values), func(value string) bool { return workloads[value] })}
}

// hideIn returns the texts with *** for each value.
func (s secrets) hideIn(texts []string) []string { return s.values.RedactAll(s.ctx, texts) }

// hideInFindings changes the findings.
func (s secrets) hideInFindings(findings []check.Finding) {
	var texts []string
	for _, next := range findings {
		texts = append(texts, next.Subject, next.Message, next.Remedy)
	}
	hidden := s.apartFromNames.RedactAll(s.ctx, texts)
	for i := range findings {
		findings[i].Subject, findings[i].Message, findings[i].Remedy = hidden[3*i], hidden[3*i+1], hidden[3*i+2]
	}
}
