package render

import (
	"github.com/kustomize-preview/kustomize-preview/internal/limit"
	"github.com/kustomize-preview/kustomize-preview/internal/source"
)

// budgets bound all that a server holds for its requests. docs/settings.md has the table.
//
// A render takes them in the order of the fields, and a worker before replies. Since it never waits for an earlier one
// while it holds a later one, no two renders wait for each other.
type budgets struct {
	// requests counts what every request needs whatever its size, such as buffers.
	requests *limit.Budget
	// variables and uploads are held until the render ends.
	variables *limit.Budget
	uploads   source.Room
	// parameterFiles is held until the render ends too.
	parameterFiles *limit.Budget
	// buildDisk is held by renders that have a worker.
	buildDisk *limit.Budget
	// replies is held until Argo CD has read the reply.
	replies *limit.Budget
	// work is held while the server itself fills a cached build and makes the preview.
	work *limit.Budget
	// asking is held while the server asks whether a cached build's remote content has changed.
	asking *limit.Budget
}

const (
	// A claim that stays within its allowance never waits, so a small application passes a burst of large ones.
	memoryAllowance = 256 * limit.KiB
	replyAllowance  = 2 * memoryAllowance
	mostRequests    = 400
)

func newBudgets(settings Settings) budgets {
	if !settings.serves() {
		return budgets{}
	}
	// The shares add up to less than the whole. The rest is for each request's allowances, and for the one request that
	// may go beyond each budget.
	memory, disk := settings.ServerMemory, settings.Limits.Disk
	return budgets{
		requests:  limit.NewBudget("one of the requests before it to end", mostRequests, 0),
		variables: limit.NewBudget("memory for its variables", memory/16, 4*memoryAllowance),
		uploads: source.Room{
			Memory: limit.NewBudget("memory for the list of its files", memory/16, memoryAllowance),
			Disk:   limit.NewBudget("disk space for its repository (--max-disk)", disk/8, disk/16/mostRequests),
		},
		parameterFiles: limit.NewBudget("memory for its parameters file", memory/32, memoryAllowance/2),
		buildDisk:      limit.NewBudget("disk space for its checkout (--max-disk)", disk/8, disk/8/limit.Size(settings.Workers)),
		replies:        limit.NewBudget("memory for its manifests", memory*3/8, replyAllowance),
		work:           limit.NewBudget("the server to fill its values in", memory/8, 0),
		asking:         limit.NewBudget("other renders to check their remote content", memory/16, 0),
	}
}

func (b budgets) waiting() int {
	count := 0
	for _, budget := range []*limit.Budget{b.requests, b.variables, b.uploads.Memory, b.uploads.Disk, b.parameterFiles, b.buildDisk, b.replies, b.work, b.asking} {
		count += budget.Waiting()
	}
	return count
}
