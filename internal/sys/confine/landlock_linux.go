//go:build amd64 || arm64

package confine

import (
	"debug/elf"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The three calls of Landlock are made here directly. The go-landlock module brings in
// C code wherever cgo is on, to restrict all threads, and the launcher needs only one.

// oldestLandlock is the first version that can forbid truncating a file. It came with Linux 6.2.
const oldestLandlock = 3

const (
	// everyRight is all that the oldest version knows. Whatever no rule grants is denied.
	everyRight = unix.LANDLOCK_ACCESS_FS_TRUNCATE<<1 - 1
	// fileRights are those that a rule for a single file may have.
	fileRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE

	readRights  = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	runRights   = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_EXECUTE
	writeRights = everyRight &^ (unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK)
)

// systemFiles are what the runtime, the C library and packages time and mime read.
var systemFiles = []string{
	"/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/share", "/nix/store",
	"/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types", "/dev/urandom", "/proc/self", "/sys/devices/system/cpu",
}

// restrictFiles leaves the thread only the files that the plan names.
func restrictFiles(p plan) error {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return fmt.Errorf("the kernel offers no Landlock: %w", errno)
	}
	if version < oldestLandlock {
		return fmt.Errorf("the kernel has version %d of Landlock, and version %d (Linux 6.2) is needed", version, oldestLandlock)
	}
	attr := unix.LandlockRulesetAttr{Handled_access_fs: everyRight}
	rules, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return fmt.Errorf("making Landlock's rules: %w", errno)
	}
	defer unix.Close(int(rules))
	// What is missing among these cannot be read anyway.
	for _, path := range slices.Concat(systemFiles, filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")), p.Read) {
		allow(rules, path, readRights)
	}
	allow(rules, os.DevNull, writeRights)
	for _, path := range p.Write {
		if err := allow(rules, path, writeRights); err != nil {
			return err
		}
	}
	for _, path := range executables(p.Path) {
		if err := allow(rules, path, runRights); err != nil {
			return err
		}
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, rules, 0, 0); errno != 0 {
		return fmt.Errorf("applying Landlock's rules: %w", errno)
	}
	return nil
}

// allow grants rights to a folder's tree, or to one file.
func allow(rules uintptr, path string, rights uint64) error {
	file, err := os.OpenFile(path, unix.O_PATH, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !info.IsDir() {
		rights &= fileRights
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(file.Fd())}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, rules, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return fmt.Errorf("making Landlock's rule for %s: %w", path, errno)
	}
	return nil
}

// executables returns a binary, and the loader that it names if it is linked with C libraries.
func executables(path string) []string {
	if path == "" {
		return nil
	}
	file, err := elf.Open(path)
	if err != nil {
		return []string{path} // exec will say what is wrong with it
	}
	defer file.Close()
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			loader, _ := io.ReadAll(segment.Open())
			return []string{path, unix.ByteSliceToString(loader)}
		}
	}
	return []string{path}
}
