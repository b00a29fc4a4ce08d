package vet

import (
	"strings"

	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/pitstop/pitstop/analyzers"
)

// AsTool reports whether args, the process's own arguments, are how the go
// command calls a -vettool or -fixtool. If so it does that job, which ends the process.
func AsTool(args []string) bool {
	if !calledByGo(args) {
		return false
	}
	unitchecker.Main(analyzers.All()...)
	return true
}

func calledByGo(args []string) bool {
	if len(args) == 0 {
		return false
	}
	last := args[len(args)-1]
	if len(args) == 1 && (last == "-V=full" || last == "-flags") {
		return true
	}
	// Otherwise flags come first, where pitstop's own command line has a command or -C.
	// Our own command lines start with a command, or with -C.
	startsWithFlag := strings.HasPrefix(args[0], "-") && !strings.HasPrefix(strings.TrimLeft(args[0], "-"), "C")
	return strings.HasSuffix(last, "vet.cfg") && (len(args) == 1 || startsWithFlag)
}
