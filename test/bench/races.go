package main

import (
	"strconv"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"

	"github.com/kustomize-preview/kustomize-preview/test/stack"
)

// race is one row of the repo-server's table.
type race struct {
	name     string
	workload workload
	// files returns the manifests. Number is the placeholder, or for Argo CD's own tools a pull request's number.
	files func(number string) map[string]string
	// changedFile has the text 2.3.1, which a pull request with a changed manifest replaces.
	changedFile string
	// ours and theirs return a pull request's source, for the plugin and for Argo CD's own tools.
	ours, theirs func(number string) v1alpha1.ApplicationSource
	// theirsDiffers is true where Argo CD's own tools cannot give the same manifests.
	theirsDiffers bool
	withRecipe    bool
	// rounds is the number of samples of each contender but ours and the limit.
	rounds        int
	generatePaths string
	sidecarFlags  []string
}

// races lists what makes each row. A row may start servers.
func races() []func(*scope) race {
	return []func(*scope) race{
		func(*scope) race { return plainRace(workload{"small", 2, 20}, pullRequests) },
		func(*scope) race { return plainRace(shop(), pullRequests) },
		func(*scope) race { return plainRace(workload{"large", 200, 200}, slowRounds) },
		func(*scope) race { return plainRace(monorepo(), slowRounds) },
		func(*scope) race {
			r := plainRace(monorepo(), pullRequests)
			r.name, r.generatePaths = "monorepo with manifest-generate-paths", "/deploy"
			return r
		},
		productionRace,
		runningRace,
		copyingRace,
		baseByTagRace,
		chartRace,
	}
}

// plainRace is for an overlay with placeholders and no parameters.
func plainRace(w workload, rounds int) race {
	return race{
		name: w.name, workload: w, rounds: rounds, changedFile: w.lastService(), withRecipe: true,
		files:  func(number string) map[string]string { return w.manifests(number, false) },
		ours:   func(number string) v1alpha1.ApplicationSource { return stack.Plugin(overlay, number) },
		theirs: func(string) v1alpha1.ApplicationSource { return v1alpha1.ApplicationSource{Path: overlay} },
	}
}

func (r race) source(contender string, number int) v1alpha1.ApplicationSource {
	if contender == native {
		return r.theirs(strconv.Itoa(number))
	}
	source := r.ours(strconv.Itoa(number))
	source.Plugin.Name = contender
	return source
}
