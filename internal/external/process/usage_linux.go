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
		name := entry.Name()
		if name[0] < '0' || name[0] > '9' {
			continue
		}
		group, resident := stat(name)
		if slices.Contains(groups, group) {
			memory += resident
			processes++
		}
	}
	return memory, processes
}

func stat(pid string) (group int, resident limit.Size) {
	// Counted from after the command's name, which may hold anything.
	const groupField, residentField = 2, 21
	data, _ := os.ReadFile("/proc/" + pid + "/stat")
	afterName := data[bytes.LastIndexByte(data, ')')+1:]
	fields := bytes.Fields(afterName)
	if len(fields) <= residentField {
		return 0, 0
	}
	group, _ = strconv.Atoi(string(fields[groupField]))
	pages, _ := strconv.Atoi(string(fields[residentField]))
	return group, limit.Size(pages * os.Getpagesize())
}
