package cli

import (
	"context"
	"errors"
)

func tuneCommand() *command {
	return &command{
		name: "tune",
		run:  func(context.Context, *call) error { return errors.ErrUnsupported },
	}
}
