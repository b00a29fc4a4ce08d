// Command mutants measures the gates. In each module that it is given, it makes
// small wrong edits to functions that the tests execute, keeps those that the
// tests miss, and runs compare -prove on each. It does the same with edits that
// keep behaviour. docs/replay.md has the method.
//
// All that it learns is kept in the folder of -out, so a run that was stopped goes on where it was.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/pitstop/pitstop/internal/sys/scratch"
)

var (
	wrong   = flag.Int("wrong", 25, "take `N` wrong edits that the tests miss from each module")
	keeping = flag.Int("keeping", 6, "take `N` edits that keep behaviour from each module")
	seed    = flag.Uint64("seed", 1, "the seed of the order in which edits are tried")
	out     = flag.String("out", "mutants.out", "keep the patches and the results in `DIR`")
	judges  []judge
)

func main() {
	log.SetFlags(0)
	flag.Func("pitstop", "judge with the binary at `NAME=PATH`; may be repeated", addJudge)
	flag.Usage = func() {
		log.Print("usage: mutants [flags] -pitstop NAME=PATH MODULE...")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() == 0 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx); err != nil {
		log.Fatal(err)
	}
}

func addJudge(arg string) error {
	name, path, ok := strings.Cut(arg, "=")
	if !ok || !filepath.IsLocal(name) {
		return errors.New("want a name, = and a path, as in new=./pitstop")
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	judges = append(judges, judge{name, path})
	_, err = os.Stat(path)
	return err
}

func run(ctx context.Context) error {
	tmp, err := scratch.New()
	if err != nil {
		return err
	}
	defer tmp.Remove()
	harmless, err := readHarmless(filepath.Join(*out, "harmless.txt"))
	if err != nil {
		return err
	}
	var results []result
	for _, dir := range flag.Args() {
		found, err := runModule(ctx, tmp, dir, harmless)
		if err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		results = append(results, found...)
	}
	return printTable(os.Stdout, results)
}

func runModule(ctx context.Context, tmp *scratch.Dir, dir string, harmless map[string]bool) ([]result, error) {
	m, err := openModule(ctx, tmp, dir)
	if err != nil {
		return nil, err
	}
	chosen, err := m.choose(ctx)
	if err != nil {
		return nil, err
	}
	var results []result
	for _, e := range chosen {
		for _, j := range judges {
			r := result{judge: j.name, module: m.name, keeps: e.keeps, outcome: leftOut}
			if !harmless[e.id] {
				if r.outcome, err = j.decide(ctx, m, e); err != nil {
					return nil, err
				}
			}
			log.Printf("%s\t%s\t%s\t%s:%d\t%s\t%s", j.name, m.name, e.id, e.file, e.line, e.kind, r.outcome)
			results = append(results, r)
		}
	}
	return results, nil
}
