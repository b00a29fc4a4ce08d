package compiler

import (
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

// IsPadding reports whether the instruction does nothing: it aligns code or marks an inlined call.
func (in Instruction) IsPadding() bool {
	switch in.Op {
	case "NOOP", "HINT", "PCALIGN", "PCALIGNMAX":
		return true
	case "XCHGL":
		return in.Args == "AX, AX"
	}
	return strings.HasPrefix(in.Op, "NOP")
}

// Listed returns the function's code as a report lists it, less the padding.
func (f Func) Listed() []report.Instruction {
	var listed []report.Instruction
	for _, in := range f.Instructions {
		if !in.IsPadding() {
			listed = append(listed, report.Instruction{Line: in.Line, Symbol: f.Name, Offset: in.Offset, Text: strings.TrimSpace(in.Op + " " + in.Args)})
		}
	}
	return listed
}
