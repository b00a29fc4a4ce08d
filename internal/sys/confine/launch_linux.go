//go:build amd64 || arm64

package confine

import (
	"encoding/json"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// launchFlag, as the first argument, makes the program a launcher. A plan and the child's arguments follow.
	launchFlag = "-pitstop-confine"
	// failure begins what the launcher prints if it cannot do its work.
	failure = "pitstop cannot confine a process here: "
	// largestFile keeps a runaway writer from filling the disk with one file.
	largestFile = 1 << 30
)

// An initialiser stays on one thread, which matters: each restriction is the thread's own until exec.
func init() {
	if len(os.Args) < 3 || os.Args[1] != launchFlag {
		return
	}
	if err := launch(os.Args[2], os.Args[3:]); err != nil {
		fmt.Fprintf(os.Stderr, "%s%v\n", failure, err)
		os.Exit(125)
	}
	syscall.Exit(0)
}

func launch(encoded string, args []string) error {
	var p plan
	if err := json.Unmarshal([]byte(encoded), &p); err != nil {
		return err
	}
	if p.Cover != nil {
		if err := cover(p.Cover[0], p.Cover[1]); err != nil {
			return fmt.Errorf("covering %s: %w", p.Cover[0], err)
		}
		return become(p.Path, args)
	}
	if p.OwnMounts {
		if err := mountReadOnly(p.Write); err != nil {
			return fmt.Errorf("read-only mounts: %w", err)
		}
	}
	if err := dropPrivileges(); err != nil {
		return fmt.Errorf("dropping privileges: %w", err)
	}
	if err := restrictFiles(p); err != nil {
		return err
	}
	if err := restrictCalls(p.OwnMounts); err != nil {
		return fmt.Errorf("seccomp: %w", err)
	}
	if p.Path == "" {
		return nil
	}
	return become(p.Path, args)
}

func become(path string, args []string) error {
	err := syscall.Exec(path, append([]string{path}, args...), os.Environ())
	return fmt.Errorf("starting %s: %w", path, err)
}

// cover mounts one folder over another, and gives up the right that it took for that.
func cover(covered, substitute string) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	if err := unix.Mount(substitute, covered, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
		return err
	}
	return unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
}

// mountReadOnly makes every mount read-only, apart from the writable paths.
func mountReadOnly(writable []string) error {
	dir, err := syscall.Getwd()
	if err != nil {
		return err
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	for _, path := range writable {
		if err := unix.Mount(path, path, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	if err := unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}); err != nil {
		return err
	}
	for _, path := range writable {
		if err := unix.MountSetattr(unix.AT_FDCWD, path, 0, &unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY}); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	// The working folder is still that of the mount below.
	return os.Chdir(dir)
}

// dropPrivileges gives up root's capabilities for good, and sets the limits.
func dropPrivileges() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return err
	}
	// A crash would be written where the system keeps its dumps.
	if err := lowerLimit(unix.RLIMIT_CORE, 0); err != nil {
		return err
	}
	return lowerLimit(unix.RLIMIT_FSIZE, largestFile)
}

func lowerLimit(resource int, most uint64) error {
	var limit unix.Rlimit
	if err := unix.Getrlimit(resource, &limit); err != nil {
		return err
	}
	return unix.Setrlimit(resource, &unix.Rlimit{Cur: min(limit.Cur, most), Max: min(limit.Max, most)})
}
