// Package overlaid holds the code that runs inside the user's binaries. It is
// overlaid into GOROOT, where neither a module's go line nor its vendor folder
// applies, so it may use only what Go 1.24 has.
package overlaid

import (
	"embed"
	"fmt"
	"path"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/prove/overlaid/probe"
)

// The packages that take the code in. Before Go 1.26, an overlay cannot add a
// package to the standard library, and nothing there imports these two.
const (
	Probe   = "container/ring"
	Harness = "encoding/ascii85"
)

//go:embed probe harness
var sources embed.FS

// Files returns the files of the two packages by their paths in goroot.
func Files(goroot string) map[string][]byte {
	here := strconv.Quote(reflect.TypeFor[probe.Hook]().PkgPath())
	files := map[string][]byte{}
	for dir, host := range map[string]string{"probe": Probe, "harness": Harness} {
		moved := strings.NewReplacer("package "+dir, "package "+path.Base(host), here, "probe "+strconv.Quote(Probe))
		entries, _ := sources.ReadDir(dir)
		for _, entry := range entries {
			if data, err := sources.ReadFile(dir + "/" + entry.Name()); err == nil && !strings.HasSuffix(entry.Name(), "_test.go") {
				files[filepath.Join(goroot, "src", host, "pitstop_"+entry.Name())] = []byte(moved.Replace(string(data)))
			}
		}
	}
	return files
}

// HitsFile is the environment variable that names the file for Logging.
const HitsFile = "PITSTOP_HITS"

// Logging returns Files with probes that append their number to a file, in four
// bytes, when they are first hit. That outlasts any way in which a process ends.
func Logging(goroot string) map[string][]byte {
	files := Files(goroot)
	files[filepath.Join(goroot, "src", Probe, "pitstop_log.go")] = fmt.Appendf(nil, `package %s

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
`, path.Base(Probe), HitsFile)
	return files
}
