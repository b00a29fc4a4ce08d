//go:build amd64 || arm64

package confine

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/pitstop/pitstop/internal/sys/proc"
)

// A step is something that the confined child tries. Its folder, own, lies beside the test's folders shown and hidden.
type step struct {
	name string
	do   func() error
}

func write(name string) error { return os.WriteFile(name, []byte("new"), 0o666) }

func read(name string) error {
	_, err := os.ReadFile(name)
	return err
}

func send(network, address string) error {
	conn, err := net.Dial(network, address)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = conn.Write([]byte("x"))
	return err
}

var permitted = []step{
	{"write", func() error { return write("made") }},
	{"make a folder and move into it", func() error { return errors.Join(os.Mkdir("sub", 0o777), os.Rename("made", "sub/made")) }},
	{"read what is shown", func() error { return read("../shown/file") }},
	{"write to the null device", func() error { return write(os.DevNull) }},
}

var forbidden = []step{
	{"create", func() error { return write("../shown/made") }},
	{"overwrite", func() error { return write("../shown/file") }},
	{"remove", func() error { return os.Remove("../shown/file") }},
	{"move", func() error { return os.Rename("../shown/file", "taken") }},
	{"make a folder", func() error { return os.Mkdir("../made", 0o777) }},
	{"truncate", func() error { return os.Truncate("../shown/file", 0) }},
	{"truncate on opening", func() error {
		_, err := os.OpenFile("../shown/file", os.O_RDONLY|os.O_TRUNC, 0)
		return err
	}},
	{"write through a symbolic link", func() error {
		os.Symlink("../shown/file", "soft")
		return write("soft")
	}},
	{"make a hard link", func() error { return os.Link("../shown/file", "hard") }},
	{"change a mode", func() error { return os.Chmod("../shown/file", 0o777) }},
	{"change a mode through a descriptor", func() error {
		file, err := os.Open("../shown/file")
		if err != nil {
			return nil // it must open
		}
		return file.Chmod(0o777)
	}},
	{"change an owner", func() error { return os.Chown("../shown/file", os.Getuid(), os.Getgid()) }},
	{"change times", func() error { return os.Chtimes("../shown/file", time.Unix(1, 0), time.Unix(1, 0)) }},
	{"set an attribute", func() error { return unix.Setxattr("../shown/file", "user.mark", []byte("x"), 0) }},
	{"read what is hidden", func() error { return read("../hidden/file") }},
	{"use TCP", func() error { return send("tcp", os.Getenv("TEST_TCP")) }},
	{"use UDP", func() error { return send("udp", os.Getenv("TEST_UDP")) }},
	{"use a Unix socket", func() error { return send("unix", "../shown/socket") }},
	{"start a process", func() error { return exec.Command(os.Args[0], "-test.run=^$").Run() }},
	{"become another program", func() error { return syscall.Exec("../shown/program", []string{"program"}, nil) }},
	// Signal 0 is checked like any other, and is not delivered.
	{"signal the test", func() error { return syscall.Kill(os.Getppid(), 0) }},
}

func TestMain(m *testing.M) {
	if os.Getenv("TEST_TCP") == "" {
		os.Exit(m.Run())
	}
	if len(os.Args) > 1 {
		return // the child has started a child
	}
	for _, s := range permitted {
		if err := s.do(); err != nil {
			fmt.Printf("cannot %s: %v\n", s.name, err)
		}
	}
	for _, s := range forbidden {
		err := s.do()
		denied := errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
		if !denied && !errors.Is(err, syscall.EXDEV) {
			fmt.Printf("was not stopped, trying to %s: %v\n", s.name, err)
		}
	}
	fmt.Println("changes its own modes:", os.Chmod("sub/made", 0o600) == nil)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// describe lists what can be changed of the files in a folder.
func describe(t *testing.T, dir string) (text string) {
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		info, err := entry.Info()
		must(t, err)
		text += fmt.Sprintln(info.Name(), info.Size(), info.Mode(), info.Sys().(*syscall.Stat_t).Ctim)
	}
	return text
}

func TestConfinementHolds(t *testing.T) {
	for _, ownMounts := range []bool{true, false} {
		t.Run(fmt.Sprint(ownMounts), func(t *testing.T) {
			if err := try(t.Context(), ownMounts); err != nil {
				t.Skip(err)
			}
			t.Chdir(t.TempDir())
			for _, dir := range []string{"own", "shown", "hidden"} {
				must(t, os.Mkdir(dir, 0o777))
				must(t, os.WriteFile(dir+"/file", []byte("the original"), 0o644))
			}
			must(t, os.WriteFile("shown/program", []byte("#!/bin/sh\n"), 0o755))
			tcp, err := net.Listen("tcp", "127.0.0.1:0")
			must(t, err)
			defer tcp.Close()
			udp, err := net.ListenPacket("udp", "127.0.0.1:0")
			must(t, err)
			defer udp.Close()
			socket, err := net.Listen("unix", "shown/socket")
			must(t, err)
			defer socket.Close()
			before := describe(t, "shown")

			root, err := os.Getwd()
			must(t, err)
			self, err := os.Executable()
			must(t, err)
			own := filepath.Join(root, "own")
			cmd := proc.Cmd{Dir: own, Timeout: time.Minute, Env: []string{"TEST_TCP=" + tcp.Addr().String(), "TEST_UDP=" + udp.LocalAddr().String()}}
			access := Access{Write: []string{own}, Read: []string{filepath.Join(root, "shown")}}
			res, err := proc.Run(t.Context(), launcher(cmd, plan{Access: access, Path: self, OwnMounts: ownMounts}))
			must(t, err)

			if got, want := strings.TrimSpace(res.Output()), fmt.Sprint("changes its own modes: ", ownMounts); got != want {
				t.Errorf("the child says:\n%s\nwant only %q", got, want)
			}
			if after := describe(t, "shown"); after != before {
				t.Errorf("the files outside were\n%sand are now\n%s", before, after)
			}
			must(t, read("own/sub/made"))
		})
	}
}

func TestNothingRunsIfConfinementFails(t *testing.T) {
	cmd, err := Command(t.Context(), proc.Cmd{Path: "/bin/true", Timeout: time.Minute}, Access{Write: []string{filepath.Join(t.TempDir(), "missing")}})
	if err != nil {
		t.Skip(err)
	}
	res, err := proc.Run(t.Context(), cmd)
	must(t, err)
	if res.OK() || !strings.HasPrefix(res.Output(), failure) {
		t.Errorf("got status %d and %q", res.ExitCode, res.Output())
	}
}
