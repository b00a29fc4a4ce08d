// Package gcpressure is the cause gc-pressure.
package gcpressure

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:     "gc-pressure",
	Area:   "Allocation",
	Title:  "garbage that keeps the collector busy",
	Why:    "The collector runs each time the heap has grown by GOGC percent, so it works as fast as the program makes garbage.",
	Remedy: "Allocate less at these lines: keep values on the stack and reuse buffers. Where memory is to spare, a higher GOGC with a GOMEMLIMIT buys time with it; pitstop tune -knobs measures the price.",
	Before: `for _, m := range messages {
	var buf bytes.Buffer
	encode(&buf, m)
	send(buf.Bytes())
}`,
	After: `var buf bytes.Buffer
for _, m := range messages {
	buf.Reset()
	encode(&buf, m)
	send(buf.Bytes())
}`,
	HoldsBack: []string{"It makes no edit of its own: the allocation rules edit the lines that it names."},
}
