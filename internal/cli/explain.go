package cli

import (
	"context"
	"errors"
)

func explainCommand() *command {
	return &command{
		name: "explain",
		run:  func(context.Context, *call) error { return errors.ErrUnsupported },
	}
}
