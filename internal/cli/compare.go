package cli

import (
	"context"
	"errors"
)

func compareCommand() *command {
	return &command{
		name: "compare",
		run:  func(context.Context, *call) error { return errors.ErrUnsupported },
	}
}
