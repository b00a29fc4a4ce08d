package cli

import (
	"context"
	"errors"
)

func showCommand() *command {
	return &command{
		name: "show",
		run:  func(context.Context, *call) error { return errors.ErrUnsupported },
	}
}
