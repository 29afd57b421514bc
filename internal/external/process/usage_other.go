//go:build !linux

package process

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
)

// usage returns the resident memory of the worker and the groups, and the number of processes in the groups.
func usage(worker int, groups []int) (memory limit.Size, processes int) {
	table, _ := exec.Command("/bin/ps", "-A", "-o", "pgid=,rss=").Output()
	for line := range strings.Lines(string(table)) {
		var group, kilobytes int
		if _, err := fmt.Sscan(line, &group, &kilobytes); err == nil && (group == worker || slices.Contains(groups, group)) {
			memory += limit.Size(kilobytes) * limit.KiB
			processes++
		}
	}
	return memory, processes
}
