package cli

import (
	"context"
	"errors"
)

func benchCommand() *command {
	return &command{
		name: "bench",
		run:  func(context.Context, *call) error { return errors.ErrUnsupported },
	}
}
