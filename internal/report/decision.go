package report

// A Decision is something that the compiler chose at a line.
type Decision struct {
	Kind   string `json:"kind"` // escape, inline, no-inline, bounds-check or another word
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column,omitempty"` // in bytes from 1
	Detail string `json:"detail"`
}

// A Listing is the extent of one function's source. Line is its first line.
type Listing struct {
	Place
	EndLine int `json:"end_line"`
	// CostRun is the id of the stored run that the report's line costs come from.
	CostRun  string        `json:"cost_run,omitempty"`
	Assembly []Instruction `json:"assembly,omitempty"`
}

// An Instruction is one line of assembly and the source line that it came from.
type Instruction struct {
	Line int `json:"line"`
	// Symbol is the linker's name for the function, closure or instance, and Offset counts from its start.
	Symbol string `json:"symbol"`
	Offset int    `json:"offset"`
	Text   string `json:"text"`
}
