package cli

import (
	"context"
	"errors"
)

func doctorCommand() *command {
	return &command{
		name: "doctor",
		run:  func(context.Context, *call) error { return errors.ErrUnsupported },
	}
}
