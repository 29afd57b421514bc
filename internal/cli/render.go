package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/random"
)

func newRender(environ application.Env) *cobra.Command {
	format := newChoice("yaml", "json")
	cmd := &cobra.Command{
		Use:   "render [DIR]",
		Short: "Print the manifests of a preview",
		Long: `Build the kustomization in DIR (default: the current directory) with its placeholders filled.
Variables come from ARGOCD_ENV_* and ARGOCD_APP_* in the environment, then --env-file, then --env.`,
		Example: `  kustomize-preview render overlays/preview --env PR_NUMBER=42
  kustomize-preview render overlays/preview --env-file preview.env -o json
  kustomize-preview render overlays/production --param hosts=shop.example.com=pr-42.example.com --param replicas=web=1
  kustomize-preview render --appset previews.yaml --pr 42 --branch fix/cart`,
		Args: cobra.MaximumNArgs(1),
	}
	cmd.Flags().VarP(format, "output", "o", "yaml, or json for a v1 List")
	local := newLocal(cmd, environ).withAppset(cmd).withPullRequest(cmd, 0)
	local.rendersOnce, local.mayServeArgoCD = true, true
	cmd.RunE = local.action(func(cmd *cobra.Command, run *localRun) error {
		_, previews, err := run.renderChosen(cmd)
		if err != nil {
			return err
		}
		if local.DrawnKey != nil && slices.ContainsFunc(previews, workspace.Preview.NeedsKey) {
			note(cmd, "the passwords are drawn for this run, so applying it again would start its services empty; to keep them, give --%s FILE", random.Flag)
		}
		text, err := encodeAll(previews, format.value)
		if err != nil {
			return err
		}
		_, err = cmd.OutOrStdout().Write(text)
		return err
	})
	return cmd
}

// encodeAll starts each of several Applications with a comment that names it.
func encodeAll(previews []workspace.Preview, format string) ([]byte, error) {
	if format == "json" || len(previews) == 1 {
		var manifests []string
		for _, next := range previews {
			manifests = append(manifests, next.Manifests...)
		}
		return encode(manifests, format)
	}
	var parts [][]byte
	for _, next := range previews {
		text, err := encode(next.Manifests, format)
		if err != nil {
			return nil, err
		}
		if len(text) > 0 {
			parts = append(parts, append(fmt.Appendf(nil, "# Application %+q\n", next.Application.Name), text...))
		}
	}
	return bytes.Join(parts, []byte("---\n")), nil
}

func encode(manifests []string, format string) ([]byte, error) {
	if format == "json" {
		var out bytes.Buffer
		err := json.Indent(&out, []byte(`{"apiVersion":"v1","kind":"List","items":[`+strings.Join(manifests, ",")+"]}\n"), "", "  ")
		return out.Bytes(), err
	}
	documents := make([][]byte, len(manifests))
	for i, text := range manifests {
		document, err := yaml.JSONToYAML([]byte(text))
		if err != nil {
			return nil, err
		}
		documents[i] = document
	}
	return bytes.Join(documents, []byte("---\n")), nil
}
