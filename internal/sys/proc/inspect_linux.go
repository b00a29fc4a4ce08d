package proc

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Usage returns what the process's group has taken so far, if the system tells.
func (p *Process) Usage() (_ Usage, known bool) {
	var sum Usage
	for _, m := range p.members() {
		// This is clock_getcpuclockid. /proc counts only in hundredths of a second.
		const schedulerClock = 2
		var used unix.Timespec
		if unix.ClockGettime(int32(^m.pid<<3|schedulerClock), &used) != nil {
			continue
		}
		known = known || m.pid == p.cmd.Process.Pid
		sum.CPU += time.Duration(used.Nano()) + m.childrenCPU
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", m.pid))
		_, peak, _ := strings.Cut(string(status), "VmHWM:")
		var kibibytes int64
		fmt.Sscan(peak, &kibibytes)
		sum.Peak += kibibytes << 10
	}
	return sum, known
}

// Ports returns the TCP ports at which the process's group listens, if the system tells.
func (p *Process) Ports() (ports []int, known bool) {
	held := map[string]bool{} // such as "socket:[4711]"
	for _, m := range p.members() {
		folder := fmt.Sprintf("/proc/%d/fd/", m.pid)
		files, err := os.ReadDir(folder)
		if os.IsPermission(err) {
			return nil, false
		}
		for _, file := range files {
			target, _ := os.Readlink(folder + file.Name())
			held[target] = true
		}
	}
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		byInode, err := listeners(table)
		known = known || err == nil
		for inode, port := range byInode {
			if held["socket:["+inode+"]"] {
				ports = append(ports, port)
			}
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports), known
}

// listeners reads a table of sockets, and returns the port of each that listens by its inode.
func listeners(table string) (map[string]int, error) {
	file, err := os.Open(table)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	const address, state, inode, listening = 1, 3, 9, "0A"
	ports := map[string]int{}
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		fields := strings.Fields(lines.Text())
		if len(fields) > inode && fields[state] == listening {
			_, hex, _ := strings.Cut(fields[address], ":")
			port, _ := strconv.ParseUint(hex, 16, 16)
			ports[fields[inode]] = int(port)
		}
	}
	return ports, lines.Err()
}

// A member is one process of a group.
type member struct {
	pid int
	// childrenCPU is the CPU time of the children that it has waited for.
	childrenCPU time.Duration
}

func (p *Process) members() (members []member) {
	// The fields of /proc/PID/stat, counted from the one after the name.
	const group, childrenUser, childrenSystem = 2, 13, 14
	const tick = 10 * time.Millisecond
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) <= childrenSystem || fields[group] != strconv.Itoa(p.cmd.Process.Pid) {
			continue
		}
		user, _ := strconv.Atoi(fields[childrenUser])
		system, _ := strconv.Atoi(fields[childrenSystem])
		members = append(members, member{pid, time.Duration(user+system) * tick})
	}
	return members
}
