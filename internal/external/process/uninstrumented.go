//go:build !instrumented

package process

func reportEnv() []string { return nil }

// ReportDirs is empty without the build tag instrumented.
func ReportDirs() []string { return nil }

// SaveCoverage does nothing without the build tag instrumented.
func SaveCoverage() error { return nil }
