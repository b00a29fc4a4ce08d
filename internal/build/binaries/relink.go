package binaries

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/sys/proc"
)

func layoutFlag(layout int) string { return fmt.Sprint("-randlayout=", layout) }

// InLayout returns b's code in another link layout. It is quick if b was built
// with KeepLink and has not been removed.
func (b *Binary) InLayout(ctx context.Context, layout int) (*Binary, error) {
	if other := b.relink(ctx, layout); other != nil {
		return other, nil
	}
	opts := b.opts
	opts.Layout, opts.KeepLink = layout, false
	return Build(ctx, b.Variant, b.target, opts)
}

// relink returns nil if the linker cannot do it alone, as where it needs settings that go passes it.
func (b *Binary) relink(ctx context.Context, layout int) *Binary {
	link, tool := b.link, b.Variant.Project.Go
	if link == nil || b.opts.Layout == 0 {
		return nil
	}
	dir, err := tool.Scratch.Mkdir("bin")
	if err != nil {
		return nil
	}
	other := &Binary{Path: filepath.Join(dir, filepath.Base(b.Path)), Variant: b.Variant, Tree: b.Tree, Pkg: b.Pkg, HasTimer: b.HasTimer}
	args := link.To(other.Path, layoutFlag(b.opts.Layout), layoutFlag(layout))
	// The linker is brief, and spends a fifth of its time on collections that free little.
	cmd := tool.Cmd(gotool.Call{Args: args[1:], Env: append([]string{"GOGC=400"}, link.Env...)})
	cmd.Path = args[0]
	res, err := proc.Run(ctx, cmd)
	if _, missing := os.Stat(other.Path); err != nil || !res.OK() || missing != nil {
		other.Remove()
		return nil
	}
	return other
}
