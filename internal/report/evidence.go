package report

// Evidence is one thing that was read or recorded. The facts of its kind are
// flattened into the same JSON object, so no two kinds may share a field name.
type Evidence struct {
	Kind   string `json:"kind"`   // profile, gctrace, goroutines, trace, load or service
	Source string `json:"source"` // a file name, a workload or a URL without credentials
	// File names the attachment that holds the data, if it was kept.
	File string `json:"file,omitempty"`
	// Side is "old" or "new" in a comparison.
	Side string `json:"side,omitempty"`

	*ProfileFacts
	*GCFacts
	*GoroutineFacts
	*TraceFacts
	*LoadFacts
	*ServiceFacts
}

// ProfileFacts sums up a pprof profile.
type ProfileFacts struct {
	Type             string `json:"type"`    // cpu, heap, block, mutex, goroutine, wall or other
	Samples          int64  `json:"samples"` // 0 where the file does not tell
	TopFunction      string `json:"top_function,omitempty"`
	TopInuseFunction string `json:"top_inuse_function,omitempty"`
	TopAllocFunction string `json:"top_alloc_function,omitempty"`
	// Delta is set for the difference between two profiles: what is in use is then what was gained.
	Delta bool `json:"delta,omitempty"`
	// NoInuse is set for a heap profile that holds only what was allocated.
	NoInuse bool `json:"no_inuse,omitempty"`
	// Own lists the packages that were taken for the user's, as named in the profile.
	Own []string `json:"own_packages,omitempty"`
	// Saved is set for a file that the user gave, and not one that pitstop recorded.
	Saved bool `json:"saved,omitempty"`
	// Stale lists the files whose source no longer matches the profile. Their lines must not be annotated.
	Stale []string `json:"stale_files,omitempty"`
}
