package cli

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kustomize-preview/kustomize-preview/internal/local/appset"
	"github.com/kustomize-preview/kustomize-preview/internal/local/scaffold/move"
	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
)

// fromFlags are --from, and those that only it takes.
type fromFlags struct {
	file, against   string
	repos, clusters []string
}

func (o *fromFlags) attach(f *pflag.FlagSet) {
	f.StringVar(&o.file, "from", "", "move the ApplicationSet in `FILE` onto the plugin; - is standard input")
	f.StringVar(&o.against, "against", "", "with --from: the `DIR` of production's overlay, chart or manifests, or the file of its Application")
	f.StringArrayVar(&o.repos, "repo", nil, "with --from: a checkout of another repository that it reads, as `URL=DIR`")
	f.StringArrayVar(&o.clusters, "cluster", nil, "with --from: "+appset.ClusterHelp)
}

// check refuses what would have no effect with --from, or without it.
func (o *fromFlags) check(cmd *cobra.Command, args []string) error {
	f := cmd.Flags()
	if !f.Changed("from") {
		for _, flag := range []string{"against", "repo", "cluster"} {
			if f.Changed(flag) {
				return wrongCall("--%s needs --from FILE; without it, DIR is production", flag)
			}
		}
		return nil
	}
	if o.file == "" || len(args) > 0 {
		return wrongCall("--from takes one file, which names its own directories, as in: %s init --from appset.yaml", name)
	}
	if notifies, _ := f.GetBool("notifications"); f.Changed("argocd-version") && !notifies {
		return wrongCall("--argocd-version has no effect with --from, unless with --notifications; leave it out, and edit the result")
	}
	for _, flag := range []string{
		"image", "name", "repo-url", "pull-requests-from", "provider", "api", "values", "release-name", "recurse", "set", "parameters-file", "env", "env-file",
	} {
		if f.Changed(flag) {
			return wrongCall("--%s has no effect with --from, which keeps what the file says; leave it out, and edit the result", flag)
		}
	}
	return nil
}

// action chooses between writing a file and moving one.
func (c *initCommand) action(l *local) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := cmp.Or(c.from.check(cmd, args), c.readNames()); err != nil {
			return err
		}
		if cmd.Flags().Changed("baseline") && c.Baseline == "" {
			return wrongCall("--baseline takes the namespace of a running copy, as in --baseline staging")
		}
		if info, err := os.Stat(cmp.Or(args...)); err == nil && !info.IsDir() {
			c.applicationFile, args = args[0], nil
		}
		if c.from.file == "" {
			return l.action(c.run)(cmd, args)
		}
		l.options.Repos = c.from.repos
		l.options.Clusters = c.from.clusters
		if cmd.Flags().Changed("argocd-namespace") {
			l.options.ControlPlane = c.ControlPlane
		}
		return l.action(c.move)(cmd, args)
	}
}

// move prints the file of --from, moved onto the plugin.
func (c *initCommand) move(cmd *cobra.Command, run *localRun) error {
	data, err := run.readFile(cmd, c.from.file)
	if err != nil {
		return wrongCall("--from: %w", err)
	}
	text, advice, err := move.Run(cmd.Context(), run.Workspace, move.Input{
		File: workspace.ShownName(c.from.file), Data: data, Domain: c.Domain, TLSSecret: c.TLSSecret, Baseline: c.Baseline,
		Against: c.from.against, AgainstNamespace: c.Namespace, Notifications: c.Notifications, Version: c.Version,
	})
	return printAdvised(cmd, text, advice, err)
}
