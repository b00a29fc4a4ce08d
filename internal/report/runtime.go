package report

// GCFacts sums up a gctrace log.
type GCFacts struct {
	Cycles      int       `json:"cycles"`
	Forced      int       `json:"forced"`
	Processes   int       `json:"processes"`
	PeakHeapMB  float64   `json:"peak_heap_mb"`
	LastLiveMB  float64   `json:"last_live_mb"`
	STWTotalMS  float64   `json:"stw_total_ms"`
	Collections []GCCycle `json:"collections,omitempty"` // thinned to at most 2,000
}

// A GCCycle is one collection.
type GCCycle struct {
	At      float64 `json:"at"` // seconds; restarts are laid end to end
	HeapMB  float64 `json:"heap_mb"`
	LiveMB  float64 `json:"live_mb"`
	GoalMB  float64 `json:"goal_mb"`
	PauseMS float64 `json:"pause_ms"`
}

// GoroutineFacts sums up a goroutine dump.
type GoroutineFacts struct {
	Goroutines           int              `json:"goroutines"`
	LargestGroup         int              `json:"largest_group"`
	LargestGroupState    string           `json:"largest_group_state,omitempty"`
	LargestGroupFunction string           `json:"largest_group_function"`
	Groups               []GoroutineGroup `json:"groups,omitempty"`
}

// A GoroutineGroup is the goroutines that have one stack.
type GoroutineGroup struct {
	Count       int      `json:"count"`
	State       string   `json:"state,omitempty"`
	WaitMinutes int      `json:"wait_minutes,omitempty"` // the longest
	Function    string   `json:"function"`
	Creator     string   `json:"creator,omitempty"`
	Stack       []string `json:"stack,omitempty"` // innermost first
}

// TraceFacts sums up an execution trace. Times are in seconds.
type TraceFacts struct {
	Format              string         `json:"format"`
	GCCycles            int            `json:"gc_cycles"`
	GoroutinesByStart   map[string]int `json:"goroutines_by_start"`
	TopSyncWaitFunction string         `json:"top_sync_wait_function,omitempty"`
	Seconds             float64        `json:"seconds"`
	Procs               int            `json:"procs"`
	CoresBusy           float64        `json:"cores_busy"` // the mean
	Timeline            *Timeline      `json:"timeline,omitempty"`
	Sites               []StartSite    `json:"sites,omitempty"`
}

// A Timeline is a trace in at most 2,000 equal steps. Its lists have one length.
type Timeline struct {
	Step     float64   `json:"step"`    // seconds
	Running  []float64 `json:"running"` // mean goroutines in each state; Running is cores busy
	Runnable []float64 `json:"runnable"`
	Blocked  []float64 `json:"blocked"`
	Syscall  []float64 `json:"syscall"`
	HeapMB   []float64 `json:"heap_mb"`
	GoalMB   []float64 `json:"goal_mb"`
	GC       []float64 `json:"gc"` // the part of the step, 0 to 1, in which a collection ran
}

// A StartSite is the goroutines that began in one function, with their summed times.
type StartSite struct {
	Function string  `json:"function"`
	Count    int     `json:"count"`
	Running  float64 `json:"running"`
	Runnable float64 `json:"runnable"`
	Blocked  float64 `json:"blocked"`
	Syscall  float64 `json:"syscall"`
}

// LoadFacts sums up the load put on one URL.
type LoadFacts struct {
	Requests   int64        `json:"requests"`
	Errors     int64        `json:"errors"`
	Throughput float64      `json:"throughput"` // requests a second
	Latency    []Percentile `json:"latency,omitempty"`
}

// A Percentile is the latency that a part of the requests stayed within.
type Percentile struct {
	Percent float64 `json:"percent"`
	Seconds float64 `json:"seconds"`
}
