package report

// Calls says which of the calls that tests make were the workloads.
type Calls struct {
	// Note says how the figures are to be read.
	Note     string          `json:"note"`
	Measured []MeasuredCalls `json:"measured,omitempty"`
	LeftOut  []LeftOutCalls  `json:"left_out,omitempty"`
}

// MeasuredCalls are the calls of one function that make one workload.
type MeasuredCalls struct {
	Pkg string `json:"pkg"`
	// Name is that of its rows: "Calls/Parse" or "Calls/Parse/largest".
	Name string `json:"name"`
	Func string `json:"func"`
	// Count is how many calls one operation makes, and Errors how many of those return an error.
	Count  int `json:"count"`
	Errors int `json:"errors,omitempty"`
	// Seen is how often the tests called the function.
	Seen int `json:"seen"`
	// InputBytes is about the size of the largest call's receiver and arguments.
	InputBytes int `json:"input_bytes"`
	// Largest is set if it has the function's largest input that could be repeated.
	Largest bool     `json:"largest,omitempty"`
	Tests   []string `json:"tests"`
}

// LeftOutCalls are calls of one function that were not repeated, for one reason.
type LeftOutCalls struct {
	Pkg  string `json:"pkg"`
	Func string `json:"func"`
	// Reason is a clause: "it uses the network".
	Reason string `json:"reason"`
	// Count is how many calls of the sample that holds for; 0 where their tests were not run to the end.
	Count int      `json:"count"`
	Tests []string `json:"tests,omitempty"`
}
