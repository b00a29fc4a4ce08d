//go:build !unix

package player

import "time"

// The player needs two more descriptors, so it is never started here.

func cpuTime() time.Duration { return 0 }

func openFiles() int { return 0 }
