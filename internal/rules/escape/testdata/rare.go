package main

import (
	"errors"
	"fmt"
)

type event struct {
	tick int
	text string
}

type eventError struct {
	event  *event
	reason string
}

func (e *eventError) Error() string { return fmt.Sprint(*e.event, e.reason) }

type state struct{ tick int }

func (st *state) admit(ev *event) error {
	var reason string
	switch {
	case ev.tick < st.tick:
		reason = "out of order"
	default:
		return nil
	}
	return &eventError{ev, reason}
}

func play(events []event) error {
	var st state
	for _, ev := range events { // want safe
		if err := st.admit(&ev); err != nil {
			return fmt.Errorf("playing: %w", err)
		}
		st.tick = ev.tick
	}
	return nil
}

func refuse(ev *event, why string) error { return &eventError{ev, why} }

func (ev *event) checkText() error {
	if len(ev.text) > 3 {
		return refuse(ev, "long")
	}
	return nil
}

func (ev *event) check() error {
	if ev.tick < 0 {
		return errors.New("negative")
	}
	return ev.checkText()
}

func twoDeep(tick int, text string) (int, error) {
	ev := event{tick, text} // want safe
	err := ev.check()
	if err != nil {
		return 0, err
	}
	ev.tick++
	return ev.tick, nil
}

func find(events []event, text string) *event {
	for _, ev := range events { // want safe
		if ev.text == text {
			ev.tick++
			return &ev
		}
	}
	return nil
}

func magic(b []byte) error {
	if b[0] != 'M' {
		return fmt.Errorf("bad magic %q", b)
	}
	return nil
}

func header(text string) (byte, error) {
	var head [2]byte // want safe
	copy(head[:], text)
	if err := magic(head[:]); err != nil {
		return 0, err
	}
	return head[1], nil
}

var noted *event

func note(ev *event) {
	if ev.tick == 2 {
		noted = ev
	}
}

func changedAfterwards(tick int) *event {
	ev := event{tick: tick} // miss: what was kept must see the change
	note(&ev)
	ev.text = "changed"
	return noted
}

func blame(ev *event) error {
	if ev.text == "" {
		return &eventError{ev, "empty"}
	}
	return nil
}

func blameCopy(ev event) error { return blame(&ev) } // miss: another caller wants its own pointer back

func blameElement(events []event) bool {
	var wrong *eventError
	return errors.As(blame(&events[0]), &wrong) && wrong.event == &events[0]
}

func latest(events []event) (last *event) {
	var ev event // miss: later rounds set it
	for _, ev = range events {
		if last == nil {
			last = &ev
		}
	}
	return last
}

type filler interface{ Fill(*event) bool }

type texts struct{}

func (texts) Fill(ev *event) bool {
	ev.text, noted = "filled", ev
	return true
}

func filledRarely(f filler, tick int) string {
	var ev event // miss: the statement that lends it reads it too
	if tick > 1 {
		if f.Fill(&ev) {
			return ev.text
		}
	}
	return ""
}

func validate(ev *event) *eventError {
	if ev.text != "" {
		return nil
	}
	return &eventError{ev, "empty"}
}

func report(texts []string, print func(string)) (errs []error) {
	for _, text := range texts {
		ev := &event{text: text} // want review: where it is kept
		if wrong := validate(ev); wrong != nil {
			errs = append(errs, wrong)
		}
		print(ev.text)
	}
	return errs
}

func ping(ev *event, n int) {
	if n > 0 {
		pong(ev, n-1)
	}
	noted = ev
}

func pong(ev *event, n int) { ping(ev, n) }

func handedRound(tick int) bool {
	ping(&event{}, 1)
	ev := event{tick: tick} // miss: functions that call each other keep it
	pong(&ev, 1)
	if tick > 1 {
		same := &ev
		return same == noted
	}
	return false
}

func inOneCase(tick int) *event {
	switch {
	case tick > 1:
		ev := event{tick: tick} // miss: every path from here needs it on the heap
		return &ev
	}
	return nil
}

func always(tick int) *event {
	ev := event{tick: tick} // miss: every path needs it on the heap
	return &ev
}

func main() {
	events := []event{{1, ""}, {3, "Ma"}, {2, "too long"}}
	for n, ev := range events {
		fmt.Println(play(events[:n+1]), find(events, ev.text), changedAfterwards(ev.tick), blameCopy(ev), blameElement(events[n:]), latest(events[n:]), always(n))
		fmt.Println(twoDeep(ev.tick, ev.text))
		fmt.Println(header(ev.text))
		fmt.Println(handedRound(ev.tick), inOneCase(ev.tick))
		fmt.Println(report([]string{ev.text, "", "x"}, func(text string) { fmt.Print(text) }))
		fmt.Println(filledRarely(texts{}, ev.tick))
	}
}
