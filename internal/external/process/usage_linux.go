package process

import (
	"bytes"
	"os"
	"slices"
	"strconv"

	"github.com/kustomize-preview/kustomize-preview/internal/limit"
)

// usage returns the resident memory of the worker and the groups, and the number of processes in the groups.
func usage(worker int, groups []int) (memory limit.Size, processes int) {
	_, memory = stat(strconv.Itoa(worker))
	if len(groups) == 0 {
		return memory, 0
	}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if name := entry.Name(); name[0] <= '9' {
			if group, resident := stat(name); slices.Contains(groups, group) {
				memory, processes = memory+resident, processes+1
			}
		}
	}
	return memory, processes
}

func stat(pid string) (group int, resident limit.Size) {
	// Counted from after the command's name, which may hold anything.
	const groupField, residentField = 2, 21
	data, _ := os.ReadFile("/proc/" + pid + "/stat")
	fields := bytes.Fields(data[bytes.LastIndexByte(data, ')')+1:])
	if len(fields) <= residentField {
		return 0, 0
	}
	group, _ = strconv.Atoi(string(fields[groupField]))
	pages, _ := strconv.Atoi(string(fields[residentField]))
	return group, limit.Size(pages * os.Getpagesize())
}
