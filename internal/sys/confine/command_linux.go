//go:build amd64 || arm64

package confine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/pitstop/pitstop/internal/sys/proc"
)

// A plan is what the launcher is to do.
type plan struct {
	Access
	// Path is the binary to become. If it is empty, the launcher only restricts itself, and exits.
	Path string
	// OwnMounts gives the child a view of the files in which all but Write is read-only.
	// Landlock does not guard modes, owners and times, so without that none may be changed, even in Write.
	OwnMounts bool
	// Cover, if set, is all that is done: a folder, and the one that the child finds in its place.
	Cover *[2]string
}

// system holds what this system was found to offer.
var system struct {
	sync.Mutex
	known     bool
	ownMounts bool
	err       error
}

// Check says why this system cannot confine a process, or returns nil.
func Check(ctx context.Context) error {
	_, err := probe(ctx)
	return err
}

// Command returns a command that runs as cmd does, but confined. Its Path must be absolute.
func Command(ctx context.Context, cmd proc.Cmd, access Access) (proc.Cmd, error) {
	ownMounts, err := probe(ctx)
	if err != nil {
		return proc.Cmd{}, err
	}
	return launcher(cmd, plan{Access: access, Path: cmd.Path, OwnMounts: ownMounts}), nil
}

// Covering returns a command that runs as cmd does, but finds the folder substitute at the path of the folder
// covered. It is not confined otherwise. Where the system does not allow that, cmd is returned as it is.
func Covering(ctx context.Context, cmd proc.Cmd, covered, substitute string) proc.Cmd {
	if ownMounts, err := probe(ctx); err != nil || !ownMounts || !filepath.IsAbs(cmd.Path) {
		return cmd
	}
	return launcher(cmd, plan{Path: cmd.Path, OwnMounts: true, Cover: &[2]string{covered, substitute}})
}

// probe tries the launcher. Many systems forbid the namespaces that its own mounts need.
func probe(ctx context.Context) (ownMounts bool, err error) {
	system.Lock()
	defer system.Unlock()
	if system.known {
		return system.ownMounts, system.err
	}
	ownMounts = try(ctx, true) == nil
	if !ownMounts {
		err = try(ctx, false)
	}
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	system.known, system.ownMounts, system.err = true, ownMounts, err
	return ownMounts, err
}

func try(ctx context.Context, ownMounts bool) error {
	res, err := proc.Run(ctx, launcher(proc.Cmd{Dir: "/", Timeout: time.Minute}, plan{OwnMounts: ownMounts}))
	if err != nil || res.OK() {
		return err
	}
	said := strings.TrimSpace(string(res.Stderr))
	return fmt.Errorf("%s", cmp.Or(said, fmt.Sprint(failure, "the launcher ended with status ", res.ExitCode)))
}

func launcher(cmd proc.Cmd, p plan) proc.Cmd {
	encoded, _ := json.Marshal(p) // strings and a bool always encode
	cmd.Path = "/proc/self/exe"
	cmd.Args = slices.Concat([]string{launchFlag, string(encoded)}, cmd.Args)
	// It would be handed /dev/null, whose mode root can change through the descriptor.
	if cmd.Stdin == nil {
		cmd.Stdin = strings.NewReader("")
	}
	if p.OwnMounts {
		cmd.Adjust = inNamespaces
	}
	return cmd
}

// inNamespaces starts a child as the same user, with the right to change mounts that only it sees.
func inNamespaces(attr *syscall.SysProcAttr) {
	attr.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS
	attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
	attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
	attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN}
}
