package workload

import "strings"

// First picks the first message from the go command's output.
func (e *BuildError) First() string {
	for line := range strings.Lines(e.Output) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "# ") {
			return strings.TrimPrefix(line, "./")
		}
	}
	return "no reason was given"
}
