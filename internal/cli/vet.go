package cli

import (
	"context"
	"errors"
)

func vetCommand() *command {
	return &command{
		name: "vet",
		run:  func(context.Context, *call) error { return errors.ErrUnsupported },
	}
}
