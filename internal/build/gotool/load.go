package gotool

import (
	"context"
	"os"
	"slices"

	"golang.org/x/tools/go/packages"
)

// Load is packages.Load with this tool's folder and environment, and a deadline.
// The caller sets Mode, and Tests, Overlay and BuildFlags where it needs them.
func (t *Tool) Load(ctx context.Context, cfg packages.Config, patterns ...string) ([]*packages.Package, error) {
	ctx, cancel := context.WithTimeout(ctx, BuildTimeout)
	defer cancel()
	cfg.Context, cfg.Dir = ctx, t.Dir
	cfg.Env = slices.Concat(os.Environ(), t.Scratch.Env(), t.Env, []string{"GOPACKAGESDRIVER=off"})
	return packages.Load(&cfg, patterns...)
}
