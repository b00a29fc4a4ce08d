//go:build amd64 || arm64

package confine

import (
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// harmlessCalls touch only the process itself, descriptors that it has, or files that Landlock guards.
// All others are refused, such as those for sockets, mounts, tracing, io_uring and System V objects.
var harmlessCalls = []uint32{
	// Memory and threads.
	unix.SYS_BRK, unix.SYS_MMAP, unix.SYS_MUNMAP, unix.SYS_MREMAP, unix.SYS_MPROTECT, unix.SYS_MADVISE, unix.SYS_MINCORE, unix.SYS_MSYNC,
	unix.SYS_MLOCK, unix.SYS_MUNLOCK, unix.SYS_MEMBARRIER, unix.SYS_FUTEX, unix.SYS_SET_ROBUST_LIST, unix.SYS_SET_TID_ADDRESS, unix.SYS_RSEQ,
	unix.SYS_SCHED_YIELD, unix.SYS_SCHED_GETAFFINITY, unix.SYS_GETCPU, unix.SYS_EXIT, unix.SYS_EXIT_GROUP, unix.SYS_RESTART_SYSCALL,
	// Landlock lets it become only its own binary again, which the race detector does to change its personality.
	unix.SYS_EXECVE, unix.SYS_PERSONALITY,
	// Signals and time.
	unix.SYS_RT_SIGACTION, unix.SYS_RT_SIGPROCMASK, unix.SYS_RT_SIGRETURN, unix.SYS_SIGALTSTACK, unix.SYS_NANOSLEEP, unix.SYS_CLOCK_NANOSLEEP,
	unix.SYS_CLOCK_GETTIME, unix.SYS_CLOCK_GETRES, unix.SYS_GETTIMEOFDAY, unix.SYS_SETITIMER, unix.SYS_TIMER_CREATE, unix.SYS_TIMER_SETTIME, unix.SYS_TIMER_DELETE,
	// Questions about itself.
	unix.SYS_GETPID, unix.SYS_GETPPID, unix.SYS_GETTID, unix.SYS_GETUID, unix.SYS_GETEUID, unix.SYS_GETGID, unix.SYS_GETEGID, unix.SYS_GETGROUPS,
	unix.SYS_GETRLIMIT, unix.SYS_SETRLIMIT, unix.SYS_GETRUSAGE, unix.SYS_TIMES, unix.SYS_UNAME, unix.SYS_SYSINFO, unix.SYS_GETRANDOM,
	// Descriptors.
	unix.SYS_READ, unix.SYS_WRITE, unix.SYS_READV, unix.SYS_WRITEV, unix.SYS_PREAD64, unix.SYS_PWRITE64, unix.SYS_PREADV, unix.SYS_PWRITEV,
	unix.SYS_LSEEK, unix.SYS_CLOSE, unix.SYS_DUP, unix.SYS_DUP3, unix.SYS_PIPE2, unix.SYS_EVENTFD2, unix.SYS_SENDFILE, unix.SYS_SPLICE,
	unix.SYS_COPY_FILE_RANGE, unix.SYS_EPOLL_CREATE1, unix.SYS_EPOLL_CTL, unix.SYS_EPOLL_PWAIT, unix.SYS_EPOLL_PWAIT2, unix.SYS_PPOLL, unix.SYS_PSELECT6,
	unix.SYS_FSTAT, unix.SYS_FSTATFS, unix.SYS_GETDENTS64, unix.SYS_FSYNC, unix.SYS_FDATASYNC, unix.SYS_FTRUNCATE, unix.SYS_FADVISE64, unix.SYS_FLOCK,
	// Paths.
	unix.SYS_OPENAT, unix.SYS_OPENAT2, unix.SYS_NEWFSTATAT, unix.SYS_STATX, unix.SYS_STATFS, unix.SYS_FACCESSAT, unix.SYS_FACCESSAT2, unix.SYS_READLINKAT,
	unix.SYS_GETCWD, unix.SYS_CHDIR, unix.SYS_FCHDIR, unix.SYS_UMASK, unix.SYS_MKDIRAT, unix.SYS_MKNODAT, unix.SYS_UNLINKAT, unix.SYS_RENAMEAT,
	unix.SYS_RENAMEAT2, unix.SYS_LINKAT, unix.SYS_SYMLINKAT, unix.SYS_TRUNCATE,
}

// metadataCalls change a file's mode, owner or times. Only a read-only mount stops them by path.
var metadataCalls = []uint32{unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2, unix.SYS_FCHOWN, unix.SYS_FCHOWNAT, unix.SYS_UTIMENSAT}

// harmlessCommands are those of fcntl that cannot have another process signalled or held up at open.
var harmlessCommands = []uint32{unix.F_DUPFD, unix.F_DUPFD_CLOEXEC, unix.F_GETFD, unix.F_SETFD, unix.F_GETFL, unix.F_SETFL, unix.F_GETLK, unix.F_SETLK, unix.F_SETLKW}

// Where the kernel's struct seccomp_data has the call's number, its architecture, and the low halves of two arguments.
const numberAt, architectureAt, firstArgAt, secondArgAt = 0, 4, 16, 24

// A filter is a program that the kernel runs on each system call.
type filter []unix.SockFilter

var allowed = filter{{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}}

func refused(errno unix.Errno) filter {
	return filter{{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(errno)}}
}

func load(offset uint32) filter {
	return filter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

// when runs then if the loaded word passes a test, such as BPF_JEQ, with one of the values.
func when(test uint16, values []uint32, then ...filter) (f filter) {
	body := slices.Concat(then...)
	for _, value := range values {
		f = append(f, unix.SockFilter{Code: unix.BPF_JMP | test, K: value, Jf: uint8(len(body))})
		f = append(f, body...)
	}
	return f
}

// allowedIf lets a call through only if the argument at an offset passes a test.
func allowedIf(call, offset uint32, test uint16, values ...uint32) filter {
	return when(unix.BPF_JEQ, []uint32{call}, load(offset), when(test, values, allowed), refused(unix.EPERM))
}

// restrictCalls leaves the thread only the system calls that cannot reach outside.
func restrictCalls(ownMounts bool) error {
	calls := slices.Concat(harmlessCalls, olderCalls)
	if ownMounts {
		calls = append(calls, metadataCalls...)
	}
	self := uint32(os.Getpid())
	program := slices.Concat(
		// Another architecture's calls have other numbers.
		load(architectureAt),
		filter{{Code: unix.BPF_JMP | unix.BPF_JEQ, K: architecture, Jt: 1}},
		refused(unix.EPERM),
		load(numberAt),
		when(unix.BPF_JEQ, calls, allowed),
		allowedIf(unix.SYS_CLONE, firstArgAt, unix.BPF_JSET, unix.CLONE_THREAD),
		allowedIf(unix.SYS_KILL, firstArgAt, unix.BPF_JEQ, self),
		allowedIf(unix.SYS_TGKILL, firstArgAt, unix.BPF_JEQ, self),
		allowedIf(unix.SYS_PRLIMIT64, firstArgAt, unix.BPF_JEQ, 0),
		allowedIf(unix.SYS_FCNTL, secondArgAt, unix.BPF_JEQ, harmlessCommands...),
		// A filter cannot read the flags of clone3. Told that it does not exist, the C library uses clone.
		when(unix.BPF_JEQ, []uint32{unix.SYS_CLONE3}, refused(unix.ENOSYS)),
		when(unix.BPF_JEQ, []uint32{unix.SYS_IOCTL}, refused(unix.ENOTTY)),
		refused(unix.EPERM),
	)
	header := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	_, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&header)))
	if errno != 0 {
		return errno
	}
	return nil
}
