package report

import "fmt"

// GCFacts sums up a gctrace log.
type GCFacts struct {
	Cycles     int     `json:"cycles"`
	Forced     int     `json:"forced"`
	Processes  int     `json:"processes"`
	PeakHeapMB float64 `json:"peak_heap_mb"`
	LastLiveMB float64 `json:"last_live_mb"`
	STWTotalMS float64 `json:"stw_total_ms"`
	STWMaxMS   float64 `json:"stw_max_ms"` // of one cycle
	// CollectorShare is the collector's part, 0 to 1, of all the cores' time, as the runtime prints it.
	CollectorShare float64 `json:"collector_share"`
	// NoShares is set for a log of Go 1.4 or before, which has neither share, and no goal for the heap.
	NoShares bool `json:"no_shares,omitempty"`
	// AssistShare is the part of the collector's work that allocating goroutines were made to do.
	AssistShare float64   `json:"assist_share"`
	LogSeconds  float64   `json:"log_seconds"`           // from the first cycle to the last, over all processes
	AllocatedMB float64   `json:"allocated_mb"`          // in that time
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
	Groups               []GoroutineGroup `json:"groups,omitempty"` // the 200 largest
}

// A GoroutineGroup is the goroutines that have one stack.
type GoroutineGroup struct {
	Count       int      `json:"count"`
	State       string   `json:"state,omitempty"`
	WaitMinutes int      `json:"wait_minutes,omitempty"` // the longest
	Function    string   `json:"function"`
	File        string   `json:"file,omitempty"` // of Function, as the dump spells it
	Line        int      `json:"line,omitempty"`
	Creator     string   `json:"creator,omitempty"`
	Stack       []string `json:"stack,omitempty"` // innermost first
}

// TraceFacts sums up an execution trace. Times are in seconds.
type TraceFacts struct {
	Format              string         `json:"format"`
	GCCycles            int            `json:"gc_cycles"`
	GoroutinesByStart   map[string]int `json:"goroutines_by_start"`
	TopSyncWaitFunction string         `json:"top_sync_wait_function,omitempty"`
	// Recorded is set for a trace that pitstop took, and not a file that the user gave.
	Recorded  bool    `json:"recorded,omitempty"`
	Seconds   float64 `json:"seconds"`
	Procs     int     `json:"procs"`
	CoresBusy float64 `json:"cores_busy"` // the mean
	// SerialShare is the part, 0 to 1, of the program's work done while no other goroutine could run.
	SerialShare float64 `json:"serial_share"`
	// SpeedupLimit is the most that any number of cores could gain while that part
	// stays serial; 0 where there is no such part.
	SpeedupLimit float64        `json:"speedup_limit"`
	Collector    TraceCollector `json:"collector"`
	Timeline     *Timeline      `json:"timeline,omitempty"`
	Sites        []StartSite    `json:"sites,omitempty"` // the 200 that ran longest
	Spans        []Span         `json:"spans,omitempty"` // the 200 longest
	// Places locates the functions and lines that Sites names, as far as they are in the user's source.
	Places map[string]Place `json:"places,omitempty"`
}

// TraceCollector is what the collector cost in a trace.
type TraceCollector struct {
	Share      float64 `json:"share"` // of all running time, 0 to 1, less marking on idle cores
	Assists    float64 `json:"assists"`
	PauseTotal float64 `json:"pause_total"`
	PauseMax   float64 `json:"pause_max"`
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
	Function string     `json:"function"`
	Creator  string     `json:"creator,omitempty"` // the line that started them, if the trace saw it
	Runtime  bool       `json:"runtime,omitempty"` // they are the runtime's own
	Count    int        `json:"count"`
	Running  float64    `json:"running"`
	Runnable float64    `json:"runnable"`
	Blocked  float64    `json:"blocked"`
	Syscall  float64    `json:"syscall"`
	Waits    []WaitLine `json:"waits,omitempty"` // the 5 longest
}

// A WaitLine is a line at which goroutines blocked.
type WaitLine struct {
	At      string  `json:"at"`
	Reason  string  `json:"reason"`
	Count   int     `json:"count"`
	Seconds float64 `json:"seconds"`
	WokenBy string  `json:"woken_by,omitempty"` // the line that most often ended the wait
}

// A Span is the program's own tasks or regions of one name that ended within a trace.
type Span struct {
	Kind    string  `json:"kind"` // task or region
	Name    string  `json:"name"`
	Count   int     `json:"count"`
	Seconds float64 `json:"seconds"`
	Longest float64 `json:"longest"`
}

// LoadFacts sums up the load put on one URL.
type LoadFacts struct {
	Requests   int64            `json:"requests"`
	Errors     int64            `json:"errors"`     // no whole answer, a redirect, or a status of 400 or more
	Throughput float64          `json:"throughput"` // requests a second
	Latency    []Percentile     `json:"latency,omitempty"`
	Outcomes   map[string]int64 `json:"outcomes,omitempty"` // by status, or by the reason for no answer
}

// A Percentile is the latency that a part of the requests stayed within.
type Percentile struct {
	Percent float64 `json:"percent"`
	Seconds float64 `json:"seconds"`
}

// Name is "p99", or "max".
func (p Percentile) Name() string {
	if p.Percent == 100 {
		return "max"
	}
	return fmt.Sprintf("p%g", p.Percent)
}

// ServiceFacts sums up the watching of a live service.
type ServiceFacts struct {
	Off        []string     `json:"off,omitempty"` // the profiles that it has turned off
	PerRequest *RequestCost `json:"per_request,omitempty"`
	Snapshots  []Snapshot   `json:"snapshots,omitempty"`
}

// A RequestCost is what the whole service spent, divided by the requests of the load. A figure is 0 where it was not served.
type RequestCost struct {
	CPUSeconds float64 `json:"cpu_seconds"`
	Bytes      float64 `json:"bytes"`
	Allocs     float64 `json:"allocs"`
}

// A Snapshot is the size of a service at one moment. A figure is 0 where it was not served.
type Snapshot struct {
	At         float64 `json:"at"` // seconds
	Goroutines int     `json:"goroutines"`
	HeapBytes  int64   `json:"heap_bytes"` // in use after a collection
	Threads    int     `json:"threads"`
}
