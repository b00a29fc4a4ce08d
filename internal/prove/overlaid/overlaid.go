// Package overlaid holds the code that runs inside the user's binaries. It is
// overlaid into GOROOT, where neither a module's go line nor its vendor folder
// applies, so it may use only what Go 1.24 has.
package overlaid

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/pitstop/pitstop/internal/prove/overlaid/probe"
)

// The import paths in the user's build.
const (
	Probe   = "pitstop/probe"
	Harness = "pitstop/harness"
)

//go:embed probe harness
var sources embed.FS

// Files returns the two packages by their paths in goroot.
func Files(goroot string) map[string][]byte {
	here := reflect.TypeFor[probe.Hook]().PkgPath()
	files := map[string][]byte{}
	fs.WalkDir(sources, ".", func(name string, _ fs.DirEntry, _ error) error {
		if data, err := sources.ReadFile(name); err == nil && !strings.HasSuffix(name, "_test.go") {
			files[filepath.Join(goroot, "src", "pitstop", name)] = bytes.ReplaceAll(data, []byte(here), []byte(Probe))
		}
		return nil
	})
	return files
}

// HitsFile is the environment variable that names the file for Logging.
const HitsFile = "PITSTOP_HITS"

// Logging returns Files with probes that append their number to a file, in four
// bytes, when they are first hit. That outlasts any way in which a process ends.
func Logging(goroot string) map[string][]byte {
	files := Files(goroot)
	files[filepath.Join(goroot, "src", Probe, "log.go")] = fmt.Appendf(nil, `package probe

import "syscall"

func init() {
	path, _ := syscall.Getenv(%q)
	First = func(id int) {
		if fd, err := syscall.Open(path, syscall.O_WRONLY|syscall.O_APPEND, 0); err == nil {
			syscall.Write(fd, []byte{byte(id), byte(id >> 8), byte(id >> 16), 0})
			syscall.Close(fd)
		}
	}
}
`, HitsFile)
	return files
}
