package cli

import (
	"context"
	"errors"
)

func applyCommand() *command {
	return &command{
		name: "apply",
		run:  func(context.Context, *call) error { return errors.ErrUnsupported },
	}
}
