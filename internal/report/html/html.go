// Package html renders a report as one page.
package html

import (
	"io"

	"github.com/pitstop/pitstop/internal/report"
)

// Write writes the page.
func Write(w io.Writer, r *report.Report) error { return nil }
