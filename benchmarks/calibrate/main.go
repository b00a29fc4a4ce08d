// Command calibrate measures how often pitstop compare, and the usual ten runs
// a side judged as benchstat does, find changes of known size. Run it from the
// repository's root; docs/figures.md has the method and the results.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"time"
)

var (
	edits  = flag.String("edits", "0=200,10=40,5=20,2=20,100=10", "how many edits to make of each size, as `PERCENT=COUNT,...`")
	tenOf  = flag.Int("ten", 200, "judge only the first `N` edits of each size by ten-and-ten too")
	loads  = flag.String("load", "idle,busy", "the `LOADS` to run under: busy keeps one core spinning, and any other word adds nothing")
	kinds  = flag.String("kinds", "Loop,Handler,Allocating,LiveHeap,Parallel", "the benchmarks that edits take in turn")
	budget = flag.Duration("budget", 28*time.Second, "pitstop's -budget")
	seed   = flag.Uint64("seed", 1, "of the edits")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	var results []outcome
	err := calibrate(ctx, func(o outcome) {
		log.Printf("%s %+d%% %s %s: %s after %d pairs in %.1fs, interval %t", o.load, o.percent, o.kind, o.method, o.row.Verdict, o.row.NOld, o.took.Seconds(), o.row.Low != nil)
		results = append(results, o)
	})
	printTable(os.Stdout, results)
	if err != nil && ctx.Err() == nil {
		log.Fatal(err)
	}
}

func calibrate(ctx context.Context, record func(outcome)) error {
	lab, err := newLab(ctx)
	if err != nil {
		return err
	}
	defer lab.scratch.Remove()
	for load := range strings.SplitSeq(*loads, ",") {
		if err := lab.runEdits(ctx, load, record); err != nil {
			return err
		}
	}
	return nil
}

func (l *lab) runEdits(ctx context.Context, load string, record func(outcome)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if load == "busy" {
		go spin(ctx)
	}
	names := strings.Split(*kinds, ",")
	for plan := range strings.SplitSeq(*edits, ",") {
		var percent, count int
		if _, err := fmt.Sscanf(plan, "%d=%d", &percent, &count); err != nil {
			return fmt.Errorf("-edits has %q, which is not PERCENT=COUNT", plan)
		}
		for i := range count {
			edited, err := l.edit(names[i%len(names)], percent)
			if err != nil {
				return err
			}
			for _, m := range methods {
				if m.name != "pitstop" && i >= *tenOf {
					continue
				}
				o := outcome{load: load, percent: percent, kind: edited.kind, method: m.name}
				started := time.Now()
				if o.row, err = m.judge(l, ctx, edited); err != nil {
					return err
				}
				o.took = time.Since(started)
				record(o)
			}
		}
	}
	return nil
}

// spin is the busy neighbour. It walks more memory than a core's own caches hold.
func spin(ctx context.Context) {
	memory := make([]int, 1<<20)
	for ctx.Err() == nil {
		for i := range memory {
			memory[i] += i
		}
	}
}
