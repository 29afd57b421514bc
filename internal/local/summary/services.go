package summary

import (
	"fmt"

	"github.com/kustomize-preview/kustomize-preview/internal/local/workspace"
	"github.com/kustomize-preview/kustomize-preview/internal/manifest"
	"github.com/kustomize-preview/kustomize-preview/internal/preview"
)

// Service is a server that the preview has to itself.
type Service struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Address is its host and port in the preview.
	Address string `json:"address"`
}

// Command is one that a reviewer can run.
type Command struct {
	// Purpose reads on from "To".
	Purpose string `json:"purpose"`
	Command string `json:"command"`
}

// suppliesOf tells how to read the generated values, and has none of them. The render has checked every name in a command.
func suppliesOf(p workspace.Preview) ([]Service, []Command) {
	services, commands := []Service{}, []Command{}
	kubectl := "kubectl --namespace " + p.Application.Destination
	read := func(secret, key string) string {
		return fmt.Sprintf(`%s get secret %s --output go-template='{{index .data "%s" | base64decode}}'`, kubectl, secret, key)
	}
	for _, result := range p.Results {
		for _, next := range result.Settings.Services {
			services = append(services, Service{next.Name, next.Type, fmt.Sprint(next.Name, ":", next.Port)})
			if page := next.Kind().PagePort; page != 0 {
				commands = append(commands, Command{
					fmt.Sprintf("see the mail that %s has caught at http://localhost:%d", next.Name, page), fmt.Sprintf("%s port-forward service/%s %d", kubectl, next.Name, page),
				})
			} else if !next.IsOpen {
				commands = append(commands, Command{"read the password of " + next.Name, read(next.LoginSecret(), "password")})
			}
		}
		for _, cut := range result.Cuts {
			if cut.Change == preview.GotRandomValue {
				secret := manifest.Identify(cut.Object)
				commands = append(commands, Command{fmt.Sprintf("read %s of %s", cut.Key, secret), read(secret.Name, cut.Key)})
			}
		}
	}
	return services, commands
}

func (w writer) services() (items []string) {
	for _, app := range w.Applications {
		for _, next := range app.Services {
			items = append(items, fmt.Sprintf("%s%s is its own %s, at %s", w.of(app), w.quote(next.Name), next.Type, w.quote(next.Address)))
		}
	}
	return items
}

func (w writer) commands() (items []string) {
	for _, app := range w.Applications {
		for _, next := range app.Commands {
			items = append(items, fmt.Sprintf("%sTo %s:\n%s", w.of(app), w.quote(next.Purpose), w.quote(next.Command)))
		}
	}
	return items
}
