package binaries

import (
	"errors"
	"strings"

	"github.com/pitstop/pitstop/internal/sys/problem"
)

// A BuildError is code that does not compile or link.
type BuildError struct {
	Pkg    string
	Output string
}

// BuildFailure returns a *BuildError, unless the disk is to blame and not the code.
func BuildFailure(pkg, output string) error {
	if err := errors.New(output); problem.NoRoom(err) != "" {
		return err
	}
	return &BuildError{Pkg: pkg, Output: output}
}

func (e *BuildError) Error() string {
	return problem.New("%s does not build", e.Pkg).Showing(e.Output).
		Advise("Nothing was measured, and your files are unchanged. Mend the errors above.").
		Try("go test -run '^$' %s", problem.Quote(e.Pkg)).Error()
}

// First picks the first message from the go command's output.
func (e *BuildError) First() string {
	for line := range strings.Lines(e.Output) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "# ") && !strings.HasPrefix(line, "FAIL\t") {
			return strings.TrimPrefix(line, "./")
		}
	}
	return "no reason was given"
}
