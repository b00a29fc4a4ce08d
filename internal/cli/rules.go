package cli

import (
	"context"
	"errors"
)

func rulesCommand() *command {
	return &command{
		name: "rules",
		run:  func(context.Context, *call) error { return errors.ErrUnsupported },
	}
}
