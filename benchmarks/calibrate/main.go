// Command calibrate measures how often pitstop compare, and the usual ten runs
// a side judged as benchstat does, find changes of known size. Run it from the
// repository's root; docs/figures.md has the method and the results.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"strings"
	"time"
)

var (
	cells = flag.String("cells", "10:20s:3%=20,5:30s:3%=20,3:60s:1%=20,0:40s:3%=20",
		"what to try, as `PERCENT:LIMIT:THRESHOLD=COUNT,...`: that many edits which add so much work, each to be judged within the limit")
	tenOf = flag.Int("ten", 0, "also judge the first `N` edits of each cell by ten-and-ten")
	loads = flag.String("load", "idle,busy", "the `LOADS` to run under: busy adds two neighbours that spin in bursts, and any other word adds nothing")
	kinds = flag.String("kinds", "Loop,Handler,Allocating,LiveHeap,Parallel", "the benchmarks that edits take in turn")
	seed  = flag.Uint64("seed", 1, "of the edits")
)

// A cell is one size of change, and the terms on which it is judged.
type cell struct {
	percent   int
	limit     time.Duration // for the whole command, its builds included
	threshold string
}

func parseCell(text string) (c cell, count int, err error) {
	var limit string
	_, err = fmt.Sscan(strings.NewReplacer(":", " ", "=", " ").Replace(text), &c.percent, &limit, &c.threshold, &count)
	if err == nil {
		c.limit, err = time.ParseDuration(limit)
	}
	if err != nil {
		return c, 0, fmt.Errorf("-cells has %q, which is not PERCENT:LIMIT:THRESHOLD=COUNT", text)
	}
	return c, count, nil
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	var results []outcome
	err := calibrate(ctx, func(o outcome) {
		log.Printf("%s %+d%% %s %s: %s %s %s in %.1fs %s", o.load, o.percent, o.kind, o.method, o.row.Verdict, o.row.Change(), o.row.Spread(), o.took.Seconds(), o.row.WhyTurns)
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
		go spin(ctx, 1)
		go spin(ctx, 2)
	}
	names := strings.Split(*kinds, ",")
	for text := range strings.SplitSeq(*cells, ",") {
		c, count, err := parseCell(text)
		if err != nil {
			return err
		}
		for i := range count {
			edited, err := l.edit(names[i%len(names)], c)
			if err != nil {
				return err
			}
			for _, m := range methods {
				if m.name != "pitstop" && i >= *tenOf {
					continue
				}
				o := outcome{load: load, cell: c, kind: edited.kind, method: m.name}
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

// spin is a busy neighbour. It works and rests in turn, each for up to 0.4 seconds,
// and walks more memory than a core's own caches hold.
func spin(ctx context.Context, seed uint64) {
	random, memory := rand.New(rand.NewPCG(seed, 0)), make([]int, 1<<20)
	burst := func() time.Duration { return time.Duration(random.Int64N(int64(400 * time.Millisecond))) }
	for ctx.Err() == nil {
		for until := time.Now().Add(burst()); time.Now().Before(until); {
			for i := range memory {
				memory[i] += i
			}
		}
		time.Sleep(burst())
	}
}
