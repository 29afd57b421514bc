package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/external/remote"
	"github.com/kustomize-preview/kustomize-preview/internal/fill"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/placeholder"
	"github.com/kustomize-preview/kustomize-preview/internal/text/terminal"
)

// The table cuts a longer value; JSON has it whole.
const widestValue = 48

type variable struct {
	// Application is set where the pull request makes several.
	Application string `json:"application,omitempty"`
	Name        string `json:"name"`
	// Value is nil for a variable that is unset or masked.
	Value  *string  `json:"value"`
	Masked bool     `json:"masked,omitempty"`
	Source string   `json:"source"`
	UsedAt []string `json:"usedAt"`
}

func newVars(environ application.Env) *cobra.Command {
	format := newChoice("text", "json")
	cmd := &cobra.Command{
		Use:   "vars [DIR]",
		Short: "List each variable, its value and source, and where it is used",
		Long:  "List the variables of a preview, also when its render fails. A value that goes only into Secrets is masked.",
		Example: `  kustomize-preview vars overlays/preview
  kustomize-preview vars --appset previews.yaml --pr 42`,
		Args: cobra.MaximumNArgs(1),
	}
	cmd.Flags().VarP(format, "output", "o", "text or json")
	local := newLocal(cmd, environ).withAppset(cmd).withPullRequest(cmd, 1)
	local.rendersOnce = true
	cmd.RunE = local.action(func(cmd *cobra.Command, run *localRun) error {
		_, previews, failure := run.renderChosen(cmd)
		variables := run.allVariables(previews)
		if failure != nil && len(variables) == 0 {
			return failure
		}
		if format.value == "json" {
			encoder := json.NewEncoder(cmd.OutOrStdout())
			encoder.SetIndent("", "  ")
			return errors.Join(encoder.Encode(variables), failure)
		}
		return errors.Join(writeVariables(cmd.OutOrStdout(), variables), failure)
	})
	return cmd
}

func (r *localRun) allVariables(previews []workspace.Preview) []*variable {
	all := []*variable{}
	for _, next := range previews {
		for _, entry := range r.variables(next) {
			if len(previews) > 1 {
				entry.Application = next.Application.Name
			}
			all = append(all, entry)
		}
	}
	return all
}

func (r *localRun) variables(rendered workspace.Preview) []*variable {
	byName := map[string]*variable{}
	set := func(env application.Env, origin func(name string) string) {
		for name, value := range env {
			if name == application.VarRepoURL {
				value = remote.Redact(value)
			}
			byName[name] = &variable{Name: name, Value: &value, Source: origin(name), UsedAt: []string{}}
		}
	}
	set(r.Environ.Only(placeholder.EnvPrefix), func(string) string { return "environment" })
	for _, source := range rendered.Application.Sources {
		app, _ := source.Request() // The render has reported any fault.
		delete(app.Variables, application.VarParameters)
		set(app.Variables, func(name string) string {
			_, short := app.Parameters.Variables[strings.TrimPrefix(name, placeholder.EnvPrefix)]
			_, full := app.Parameters.Variables[name]
			switch {
			case (short || full) && (r.origins[name] == "" || r.Overrides[name] != app.Variables[name]):
				return "variables parameter"
			case r.origins[name] != "" || r.Set == nil:
				return cmp.Or(r.origins[name], "environment")
			case strings.HasPrefix(name, placeholder.AppPrefix):
				return "Argo CD"
			}
			return "plugin.env"
		})
	}
	public := map[string]bool{}
	for _, use := range rendered.Uses {
		if byName[use.Variable] == nil {
			byName[use.Variable] = &variable{Name: use.Variable, Source: "not set"}
		}
		entry := byName[use.Variable]
		if place := use.Place.String(); !slices.Contains(entry.UsedAt, place) {
			entry.UsedAt = append(entry.UsedAt, place)
		}
		public[use.Variable] = public[use.Variable] || !use.Secret
	}
	programs := byName[fill.AnyVariable]
	delete(byName, fill.AnyVariable)
	variables := []*variable{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		entry := byName[name]
		if entry.Value != nil && len(entry.UsedAt) > 0 && !public[name] {
			entry.Value = nil
			entry.Masked = true
		}
		if programs != nil && len(entry.UsedAt) == 0 {
			entry.UsedAt = []string{"perhaps in " + strings.Join(programs.UsedAt, ", ")}
		}
		variables = append(variables, entry)
	}
	return variables
}

func writeVariables(out io.Writer, variables []*variable) error {
	if len(variables) == 0 {
		_, err := fmt.Fprintln(out, "No variable is set or used.")
		return err
	}
	var text strings.Builder
	for i, entry := range variables {
		if i == 0 || entry.Application != variables[i-1].Application {
			text.WriteString(heading(entry.Application, i == 0))
		}
		value := "-"
		if entry.Masked {
			value = "(sensitive)"
		} else if entry.Value != nil {
			value = strconv.Quote(manifest.Shorten(*entry.Value, widestValue))
		}
		fmt.Fprintf(&text, "%s\t%s\t%s\t%s\n", entry.Name, value, entry.Source, cmp.Or(strings.Join(entry.UsedAt, "\n\t\t\t"), "-"))
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, err := io.WriteString(table, terminal.Printable(text.String()))
	return errors.Join(err, table.Flush())
}

func heading(app string, isFirst bool) string {
	const columns = "VARIABLE\tVALUE\tSOURCE\tUSED AT\n"
	switch {
	case app == "":
		return columns
	case isFirst:
		return "Application " + strconv.Quote(app) + "\n" + columns
	}
	return "\n" + heading(app, true)
}
