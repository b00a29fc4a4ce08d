package compare

import (
	"errors"

	"github.com/pitstop/pitstop/internal/job"
)

// Files compares two files of benchmark results.
func Files(j *job.Job, oldPath, newPath string, threshold float64) error {
	return errors.ErrUnsupported
}
