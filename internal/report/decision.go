package report

// A Decision is something that the compiler chose at a line.
type Decision struct {
	Kind   string `json:"kind"` // escape, inline, no-inline, bounds-check or another word
	File   string `json:"file"`
	Line   int    `json:"line"`
	Detail string `json:"detail"`
}

// A Listing is the extent of one function's source. Line is its first line.
type Listing struct {
	Place
	EndLine  int           `json:"end_line"`
	Assembly []Instruction `json:"assembly,omitempty"`
}

// An Instruction is one line of assembly and the source line that it came from.
type Instruction struct {
	Line int    `json:"line"`
	Text string `json:"text"`
}
