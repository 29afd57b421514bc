package external

import (
	"errors"
	"testing"
)

func TestConfinement(t *testing.T) {
	const refused = confinement(-1)
	function, plugin := Call{Kind: Function, Path: "fn"}, Call{Kind: Plugin, Path: "g/v1/old/Old"}
	discovery, ownDiscovery := Call{Kind: Discovery, Path: "/bin/sh"}, Call{Kind: Discovery, Path: "hack/find.sh"}
	for _, c := range []struct {
		mode          Mode
		calls         []Call
		with, without confinement
	}{
		{Sandboxed, []Call{function, plugin, ownDiscovery}, sandboxed, refused},
		{Sandboxed, []Call{discovery}, sandboxed, bare},
		{Off, []Call{function, plugin}, refused, refused},
		{Off, []Call{discovery}, sandboxed, bare},
		{Off, []Call{ownDiscovery}, sandboxed, refused},
		{Trusted, []Call{function, plugin, discovery, ownDiscovery}, unconfined, unconfined},
	} {
		for trial, want := range map[error]confinement{nil: c.with, errors.New("no Landlock"): c.without} {
			session := Session{Shared: Shared{Settings: Settings{Exec: c.mode}, TrySandbox: func() error { return trial }}}
			for _, call := range c.calls {
				got, err := session.confinement(call)
				if err != nil {
					got = refused
				}
				if got != want {
					t.Errorf("--exec=%s, %s, trial %v: got %v, want %v", c.mode, call, trial, got, want)
				}
			}
		}
	}
}
