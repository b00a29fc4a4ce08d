package cli

import (
	"context"
	"errors"
)

func diagnoseCommand() *command {
	return &command{
		name: "diagnose",
		run:  func(context.Context, *call) error { return errors.ErrUnsupported },
	}
}
