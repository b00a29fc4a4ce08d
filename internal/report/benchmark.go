package report

// A Benchmark is what one benchmark measured, and whether that can be trusted.
type Benchmark struct {
	Pkg    string             `json:"pkg"`
	Name   string             `json:"name"` // as in a Comparison
	Procs  int                `json:"procs"`
	Values map[string]float64 `json:"values,omitempty"` // by unit
	Valid  bool               `json:"valid"`
	// Fault is the cause that makes it invalid, or FaultFails.
	Fault string `json:"fault,omitempty"`
	// Source is the test file that bench -new wrote for it.
	Source string `json:"source,omitempty"`
}

// Value words one of the values, with its unit.
func (b Benchmark) Value(unit string) string { return withUnit(b.Values[unit], unit) }

// FaultFails is the Fault of a benchmark that failed, panicked or hung.
const FaultFails = "fails"

// Scaling is how one benchmark's time falls as processors are added.
type Scaling struct {
	Pkg    string       `json:"pkg"`
	Name   string       `json:"name"`
	Points []ScalePoint `json:"points"`
	// Serial is the serial share that Amdahl's law implies, from 0 to 1.
	Serial *float64 `json:"serial"`
}

// A ScalePoint is the time per operation at one GOMAXPROCS.
type ScalePoint struct {
	Procs   int     `json:"procs"`
	Seconds float64 `json:"seconds"`
	Speedup float64 `json:"speedup"` // over the first point
}

// A Check is one fact about the machine.
type Check struct {
	Name   string `json:"name"`
	Status string `json:"status"` // ok, warn or unknown
	Value  string `json:"value"`
	Advice string `json:"advice,omitempty"`
	// Resolution is the smallest change that can be told from noise, as a share. Only that check has it.
	Resolution *float64 `json:"resolution,omitempty"`
}
