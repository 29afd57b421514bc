package stack

import (
	"encoding/json"
	"net"
	"net/http"
	"slices"
	"sync"
)

// GitHubAPI is where the mock listens.
const GitHubAPI = "http://127.0.0.1:9090/"

// PullRequest is an open pull request.
type PullRequest struct {
	Number             int
	Branch, Title, SHA string
}

// GitHub mocks the list of open pull requests, for any repository.
type GitHub struct {
	mutex sync.Mutex
	open  []PullRequest
}

// StartGitHub starts the mock.
func StartGitHub(t T) *GitHub {
	g := &GitHub{}
	listener, err := net.Listen("tcp", "127.0.0.1:9090")
	Must(t, err)
	routes := http.NewServeMux()
	routes.HandleFunc("GET /api/v3/repos/{owner}/{repo}/pulls", g.list)
	server := &http.Server{Handler: routes}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { Must(t, server.Close()) })
	return g
}

// SetOpen replaces the open pull requests.
func (g *GitHub) SetOpen(pulls ...PullRequest) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.open = append([]PullRequest{}, pulls...)
}

// Close closes one pull request.
func (g *GitHub) Close(number int) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.open = slices.DeleteFunc(g.open, func(pull PullRequest) bool { return pull.Number == number })
}

func (g *GitHub) list(out http.ResponseWriter, _ *http.Request) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	type object = map[string]any
	pulls := []object{}
	for _, pull := range g.open {
		pulls = append(pulls, object{
			"number": pull.Number, "title": pull.Title, "user": object{"login": "author"}, "labels": []object{{"name": "preview"}},
			"head": object{"ref": pull.Branch, "sha": pull.SHA}, "base": object{"ref": "main"},
		})
	}
	_ = json.NewEncoder(out).Encode(pulls)
}
