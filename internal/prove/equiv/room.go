package equiv

import (
	"bufio"
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/prove/overlaid/fixed"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
	"github.com/pitstop/pitstop/internal/sys/confine"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/sys/scratch"
)

// startPatience is how long a package's initialisers may take.
const startPatience = time.Minute

// homeVariables would lead code to folders other than the one that it is given as its home.
var homeVariables = []string{"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"}

// A room is where a harness runs. It is made anew for each process.
type room struct {
	dir      string
	confined bool
	// startInPackage lets the initialisers run in their package's folder, which they can only read.
	startInPackage bool
}

func (r *room) path(name string) string { return filepath.Join(r.dir, name) }

// run starts a harness on a batch, and returns what it wrote down. The result has the end of its standard error.
func (r *room) run(ctx context.Context, bin *binaries.Binary, batch harness.Batch) ([]harness.Outcome, proc.Result, error) {
	defer scratch.RemoveAll(r.dir)
	batch.Roots = []string{filepath.ToSlash(bin.Variant.Project.Root)}
	if r.confined {
		batch.Folder = r.path("work")
	}
	if err := r.furnish(batch); err != nil {
		return nil, proc.Result{}, err
	}
	stdout, err := os.Create(r.path("stdout"))
	if err != nil {
		return nil, proc.Result{}, err
	}
	defer stdout.Close()
	stderr, err := os.Create(r.path("stderr"))
	if err != nil {
		return nil, proc.Result{}, err
	}
	defer stderr.Close()
	cmd, err := r.command(ctx, bin)
	if err != nil {
		return nil, proc.Result{}, err
	}
	cmd.Stdout, cmd.Stderr, cmd.Timeout = stdout, stderr, startPatience+batch.Time+batch.Patience
	res, err := proc.Run(ctx, cmd)
	res.Stderr = tail(stderr)
	return readOutcomes(r.path("outcomes")), res, err
}

// furnish makes the folder to work in, the batch's file, and an empty one for the outcomes.
func (r *room) furnish(batch harness.Batch) error {
	var encoded bytes.Buffer
	return errors.Join(
		gob.NewEncoder(&encoded).Encode(batch),
		os.MkdirAll(r.path("work"), 0o777),
		os.WriteFile(r.path("batch"), encoded.Bytes(), 0o666),
		os.WriteFile(r.path("outcomes"), nil, 0o666),
	)
}

func (r *room) command(ctx context.Context, bin *binaries.Binary) (proc.Cmd, error) {
	cmd := proc.Cmd{Path: bin.Path, Dir: r.path("work"), Env: append(bin.Variant.Environ(),
		harness.BatchFile+"="+r.path("batch"), harness.OutcomeFile+"="+r.path("outcomes"),
		harness.StdoutFile+"="+r.path("stdout"), harness.StderrFile+"="+r.path("stderr"), fixed.Env, "GOTRACEBACK=single",
	)}
	if !r.confined {
		return cmd, nil
	}
	if r.startInPackage {
		cmd.Dir = bin.Pkg.Dir
	}
	// The two sides have the same relative paths in a witness too.
	cmd.Env, cmd.Unset = append(cmd.Env, "HOME=.", "TMPDIR=."), homeVariables
	project := bin.Variant.Project
	return confine.Command(ctx, cmd, confine.Access{
		Write: []string{r.path("work"), r.path("outcomes")},
		Read:  []string{r.dir, project.Root, bin.Pkg.Dir, project.Go.GOROOT, project.Go.GOMODCACHE},
	})
}

// tail returns the end of a file, which is where a crash is told of.
func tail(file *os.File) []byte {
	const most = 1 << 20
	size, _ := file.Seek(0, io.SeekEnd)
	data := make([]byte, min(size, most))
	n, _ := file.ReadAt(data, size-int64(len(data)))
	return data[:n]
}

func readOutcomes(path string) []harness.Outcome {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	var outcomes []harness.Outcome
	for dec := gob.NewDecoder(bufio.NewReader(file)); ; {
		var outcome harness.Outcome
		if dec.Decode(&outcome) != nil {
			return outcomes
		}
		outcomes = append(outcomes, outcome)
	}
}
