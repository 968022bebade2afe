//go:build !linux

package memory

// Resource limits and the memory use of the host program are read only on Linux.

func readResourceLimit() heapLimit { return noLimit }

func readProcessUsage() processUsage { return processUsage{} }
