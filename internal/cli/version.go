package cli

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
)

// release is set by the linker in a release archive.
var release string

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

func versionCommand() *command {
	return &command{
		name:    "version",
		summary: "print pitstop's version",
		run: func(_ context.Context, c *call) error {
			c.Report.Summary = fmt.Sprintf("pitstop %s, built with %s for %s/%s", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return nil
		},
	}
}
