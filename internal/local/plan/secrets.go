package plan

import (
	"context"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest/address"
	"github.com/kustomize-preview/kustomize-preview/internal/text/secret"
)

// SecretValues returns what to hide wherever it stands: the content of the Secrets among the objects, and the passwords
// and tokens that others have in the open.
func SecretValues(objects []manifest.Object) secret.Texts {
	// Shorter values, such as true, 5432 or admin, stand all over a manifest for other reasons.
	const shortest = 6
	var values []string
	for _, object := range objects {
		if !manifest.Is(object, "", "Secret") {
			for _, setting := range address.Settings(object) {
				for _, credential := range address.Credentials(setting, false) {
					// Of a URL with credentials, only those are hidden.
					if secret.MaskURLs(credential.Value) == credential.Value {
						values = append(values, credential.Value)
					}
				}
			}
			continue
		}
		values = append(values, manifest.Texts(object, "stringData.*")...)
		for _, encoded := range manifest.Texts(object, "data.*") {
			values = append(values, manifest.DecodeData(encoded))
		}
	}
	slices.Sort(values)
	var texts secret.Texts
	for _, value := range values {
		if value = strings.TrimSpace(value); len(value) >= shortest {
			texts.Add(value)
		}
	}
	return texts
}

// Hide marks each field that has one of the values as sensitive.
func (p Plan) Hide(ctx context.Context, values secret.Texts) {
	var texts []string
	var holders []*Field
	for _, step := range p.Steps {
		for i := range step.Fields {
			field := &step.Fields[i]
			manifest.EachText([]any{field.Before, field.After}, func(_ manifest.Path, text string) {
				texts = append(texts, text)
				holders = append(holders, field)
			})
		}
	}
	for i, hidden := range values.RedactAll(ctx, texts) {
		// The plan hides a URL's credentials in any case, and can show the rest of it.
		if hidden != secret.MaskURLs(texts[i]) {
			holders[i].Secret = true
		}
	}
}
