//go:build !linux

package proc

import (
	"errors"
	"os/exec"
)

// Cores lists the cores that a child can be pinned to. Only Linux has any.
func Cores() []int { return nil }

func startPinned(*exec.Cmd, int) error { return errors.ErrUnsupported }
