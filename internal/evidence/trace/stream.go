package trace

import (
	"cmp"
	"context"
	"fmt"
	"io"

	exptrace "golang.org/x/exp/trace"
)

const (
	batchEvents = 2048
	batches     = 8
)

// A batch is events on their way from the parser to the analysis.
type batch struct {
	events []exptrace.Event
	// tasks holds the task of each event that has one, since the parser still writes to the table of their names.
	tasks []exptrace.Task
}

// consume analyses the events in r, while another goroutine parses those that follow.
func (a *analysis) consume(ctx context.Context, r io.Reader) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	empty, full := make(chan *batch, batches), make(chan *batch, batches)
	for range batches {
		empty <- &batch{events: make([]exptrace.Event, 0, batchEvents)}
	}
	var parseErr error
	go func() {
		defer close(full)
		parseErr = parse(ctx, r, empty, full)
	}()
	for b := range full {
		if err == nil {
			if err = a.addBatch(b); err != nil {
				stop()
			}
		}
		b.events, b.tasks = b.events[:0], b.tasks[:0]
		empty <- b
	}
	return cmp.Or(err, parseErr)
}

// parse fills batches until the trace or ctx ends. The events before an error are sent too.
func parse(ctx context.Context, r io.Reader, empty <-chan *batch, full chan<- *batch) (err error) {
	defer catch(&err)
	events, err := exptrace.NewReader(r)
	for err == nil && ctx.Err() == nil {
		b := <-empty
		err = b.fill(events)
		full <- b
	}
	if events != nil && err == io.EOF {
		return nil
	}
	return err
}

func (b *batch) fill(events *exptrace.Reader) (err error) {
	defer catch(&err)
	for len(b.events) < batchEvents {
		e, err := events.ReadEvent()
		if err != nil {
			return err
		}
		if isTask(e.Kind()) {
			b.tasks = append(b.tasks, e.Task())
		}
		b.events = append(b.events, e)
	}
	return nil
}

func isTask(kind exptrace.EventKind) bool {
	return kind == exptrace.EventTaskBegin || kind == exptrace.EventTaskEnd
}

func (a *analysis) addBatch(b *batch) (err error) {
	defer catch(&err)
	a.tasks = b.tasks
	for i := range b.events {
		a.add(&b.events[i])
	}
	return nil
}

// catch turns a panic into an error. The parser trusts some ids in the file, and panics on wrong ones.
func catch(err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("%v", p)
	}
}
