package benchcheck

import (
	"regexp"
	"strings"

	"github.com/pitstop/pitstop/internal/evidence/compiler"
)

// A codeCount sorts the instructions of some lines.
type codeCount struct {
	all    int // but for padding and jumps
	work   int // arithmetic, and loads from anywhere but the stack
	loads  int
	stores int // to anywhere but the stack
	calls  int // but for those that are rarely made
}

func countCode(out *compiler.Output, lines span) codeCount {
	var n codeCount
	for _, f := range out.Funcs {
		for _, in := range f.Instructions {
			if lines.holds(f.File, in.Line) && !in.IsPadding() && in.Op != "RET" && in.Op != "JMP" {
				n.add(in)
			}
		}
	}
	return n
}

// rarelyCalled matches panics, stack growth, and what stands in for an intrinsic on an old processor.
var rarelyCalled = regexp.MustCompile(`^(runtime\.(panic|morestack)|math/bits\.OnesCount|math\.(Floor|Ceil|Trunc|RoundToEven|FMA)\()`)

func (n *codeCount) add(in compiler.Instruction) {
	n.all++
	operands := strings.Split(in.Args, ", ")
	first, last := operands[0], operands[len(operands)-1]
	inMemory := func(operand string) bool { return strings.HasSuffix(operand, ")") && operand[0] != '$' }
	isMove := strings.Contains(in.Op, "MOV") && !strings.HasPrefix(in.Op, "CMOV") || in.Op == "LDP" || in.Op == "STP"
	compares := strings.Contains(in.Op, "CMP") && !strings.Contains(in.Op, "XCHG") || strings.HasPrefix(in.Op, "TEST")
	switch {
	case in.Op == "CALL":
		if !rarelyCalled.MatchString(in.Args) {
			n.calls++
		}
	case in.Op[0] == 'J' || strings.HasPrefix(in.Op, "XOR") && first == last:
	case strings.Contains(in.Args, "SP)"):
		if !isMove && !strings.HasPrefix(in.Op, "LEA") {
			n.work++
		}
	case inMemory(last) && !compares:
		n.stores++
	case isMove && inMemory(first):
		n.loads++
		n.work++
	case !isMove:
		n.work++
	}
}
