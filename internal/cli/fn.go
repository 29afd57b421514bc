package cli

import (
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/build"
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
)

func newFn(environ application.Env) *cobra.Command {
	return &cobra.Command{
		Use:   "fn",
		Short: "Fill placeholders, or run a Template, as a KRM function under plain kustomize",
		Long: `Read a ResourceList on standard input and print it with the placeholders filled from ARGOCD_ENV_* and ARGOCD_APP_*.
If the function's configuration is a Template, add the template's output instead.`,
		Example: `  # In the annotation config.kubernetes.io/function of a transformer:
  #   exec: {path: kustomize-preview, args: [fn]}
  ARGOCD_ENV_PR_NUMBER=42 kustomize build --enable-alpha-plugins --enable-exec .`,
		Args: cobra.NoArgs,
		RunE: action(func(cmd *cobra.Command, _ []string) error {
			if isTerminal(cmd.InOrStdin()) {
				return wrongCall("fn reads a ResourceList from kustomize; see '%s fn --help', or use render", name)
			}
			app, err := application.New(environ)
			if err != nil {
				return err
			}
			input, err := io.ReadAll(cmd.InOrStdin())
			if err != nil {
				return err
			}
			output, err := build.Function(input, app.Variables, limit.Defaults())
			if err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(append(output, '\n'))
			return err
		}),
	}
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
