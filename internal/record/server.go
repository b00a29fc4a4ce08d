package record

import (
	"context"
	"crypto/rand"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/workload"
)

//go:embed agent/server.go.txt
var serverSource string

// serverAgent is the package that takes the agent in. Go 1.24 cannot add a
// package to the standard library through an overlay, and few servers use this one.
const serverAgent = "net/http/cgi"

// A Server is a running program that serves its profiles as net/http/pprof would, whether or not it imports that.
type Server struct {
	*proc.Process
	secret, addressFile string
	closeInput          func()
}

// StartServer builds and starts a program, which may run for limit. The caller must call Close.
func (r *Recorder) StartServer(ctx context.Context, prog *workload.Program, limit time.Duration) (*Server, error) {
	r.job.Progress.Step("building %s for profiling", prog.Main.ImportPath)
	v, err := patched(r.variant, []patch{{serverAgent + "/pitstop_server.go", "", serverSource}})
	if err != nil {
		return nil, err
	}
	v = v.With(map[string][]byte{filepath.Join(prog.Main.Dir, addedFile): fmt.Appendf(nil, "package main\n\nimport _ %q\n", serverAgent)})
	bin, err := workload.BuildProgram(ctx, v, prog.Main, workload.BuildOptions{Strip: true})
	if err != nil {
		return nil, err
	}
	dir, err := r.job.Scratch.Mkdir("server")
	if err != nil {
		return nil, err
	}
	s := &Server{secret: rand.Text(), addressFile: filepath.Join(dir, "address")}
	env := []string{"PITSTOP_SERVE=" + s.secret + "," + s.addressFile, shortGenerations(v)}
	cmd, done, err := prog.Cmd(bin, workload.ProgramRun{Env: env, Procs: r.procs(), Timeout: limit})
	if err != nil {
		return nil, err
	}
	cmd.Merge, s.closeInput = true, done
	if s.Process, err = proc.Start(context.WithoutCancel(ctx), cmd); err != nil {
		done()
		return nil, err
	}
	return s, nil
}

// URL returns where the profiles are served, or "" if they are not yet.
func (s *Server) URL() string {
	written, _ := os.ReadFile(s.addressFile)
	if address, whole := strings.CutSuffix(string(written), "\n"); whole {
		return "http://" + address + "/" + s.secret + "/debug/pprof/"
	}
	return ""
}

// Close stops the program, as Ctrl-C would, and returns how it ended. It may be called again.
func (s *Server) Close() proc.Result {
	defer s.closeInput()
	res, _ := s.Stop(3 * leaving)
	return res
}

// HasEnded reports whether the program is no longer running.
func (s *Server) HasEnded() bool {
	select {
	case <-s.Done():
		return true
	default:
		return false
	}
}
