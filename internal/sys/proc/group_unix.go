//go:build unix

package proc

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// killGroup kills the process group that p leads, and reports whether it had members.
func killGroup(p *os.Process) bool {
	return syscall.Kill(-p.Pid, syscall.SIGKILL) == nil
}

// watchScript remembers the last list of groups that it was sent, and kills them
// when its input closes. That happens however pitstop dies, kill -9 included.
const watchScript = `while read -r line; do groups=$line; done; for g in $groups; do kill -s KILL -- "-$g"; done`

var watchdog struct {
	sync.Mutex
	input  io.Writer
	groups map[int]bool
}

// guard has p's group killed if pitstop dies before release is called.
func guard(p *os.Process) (release func()) {
	setGuarded(p.Pid, true)
	return func() { setGuarded(p.Pid, false) }
}

func setGuarded(group int, on bool) {
	watchdog.Lock()
	defer watchdog.Unlock()
	if watchdog.input == nil {
		watchdog.input, watchdog.groups = startWatchdog(), map[int]bool{}
	}
	if on {
		watchdog.groups[group] = true
	} else {
		delete(watchdog.groups, group)
	}
	var ids []string
	for id := range watchdog.groups {
		ids = append(ids, strconv.Itoa(id))
	}
	fmt.Fprintln(watchdog.input, strings.Join(ids, " "))
}

// startWatchdog returns the watchdog's input. Without a shell there is none,
// and children are killed only on the ways out that pitstop can see.
func startWatchdog() io.Writer {
	cmd := exec.Command("/bin/sh", "-c", watchScript)
	cmd.Dir, cmd.SysProcAttr = "/", ownGroup()
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return io.Discard
	}
	return input
}
