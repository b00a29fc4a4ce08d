package answers

import (
	"fmt"
	"maps"
	"math"
	"slices"
)

// Compare returns how a run differs from what the old runs agree on, or "" and
// the parts in which they vary. The fewer old runs there are, the more they agree on
// by chance: a difference stands only once several have been seen, one of them after now.
func Compare(olds []*Log, now *Log) (difference string, varies []string) {
	c := comparer{harmless: now.Harmless}
	for i, r := range now.Requests {
		if difference := c.request(requestIn(olds, i), r); difference != "" {
			return difference, nil
		}
	}
	return CompareStatuses(olds, now), c.varies
}

func requestIn(logs []*Log, i int) []*Request {
	requests := make([]*Request, len(logs))
	for n, log := range logs {
		requests[n] = log.Requests[i]
	}
	return requests
}

// CompareStatuses is the part of Compare that needs no headers and no bodies.
func CompareStatuses(olds []*Log, now *Log) (difference string) {
	var errorsBefore, sentBefore, errors, sent int
	for i, r := range now.Requests {
		known := map[string]bool{}
		for _, old := range requestIn(olds, i) {
			for status := range old.Statuses {
				known[status] = true
			}
			errorsBefore, sentBefore = errorsBefore+old.Errors, sentBefore+old.sentUnderLoad()
		}
		for _, status := range slices.Sorted(maps.Keys(r.Statuses)) {
			if !known[status] {
				return fmt.Sprintf("under load, %s got %s, which it never did before", r.Name, status)
			}
		}
		errors, sent = errors+r.Errors, sent+r.sentUnderLoad()
	}
	// A server that turns more requests away does less for each.
	const chance, least = 5, 0.02 // standard deviations, and a share of the requests
	expected := float64(errorsBefore) / float64(max(sentBefore, 1)) * float64(sent)
	if float64(errors) > expected+chance*math.Sqrt(expected)+least*float64(sent) {
		return fmt.Sprintf("under load, %d of %d requests got an error, where about %.0f did before", errors, sent, expected)
	}
	return ""
}

type comparer struct {
	harmless func(string) string
	varies   []string
}

func (c *comparer) request(olds []*Request, now *Request) (difference string) {
	for round, answer := range now.InOrder {
		var before []Answer
		for _, old := range olds {
			before = append(before, old.InOrder[round])
		}
		difference, varies := c.answer(before, answer, now.Name)
		if difference != "" && round > 0 {
			return "when it is sent again, " + difference
		}
		if difference != "" {
			return difference
		}
		for _, part := range varies {
			if !slices.Contains(c.varies, part) {
				c.varies = append(c.varies, part)
			}
		}
	}
	var before []Answer
	for _, old := range olds {
		before = append(before, old.all()...)
	}
	for _, answer := range now.UnderLoad {
		if difference, _ := c.answer(before, answer, now.Name); difference != "" {
			return "under load, " + difference
		}
	}
	return frozen(olds, now)
}

// answer compares one answer to the named request with those that stand for it on the old side.
func (c *comparer) answer(olds []Answer, now Answer, name string) (difference string, varies []string) {
	alike := slices.DeleteFunc(slices.Clone(olds), func(old Answer) bool { return old.Status != now.Status })
	if len(alike) == 0 {
		return fmt.Sprintf("%s got %s and now gets %s", name, olds[0].Status, now.Status), nil
	}
	if len(alike) < len(olds) {
		varies = append(varies, "the status of "+name)
	}
	for _, header := range headersOf(append(slices.Clip(alike), now)) {
		var values []string
		for _, old := range alike {
			if value, ok := old.Header[header]; ok {
				values = append(values, value)
			}
		}
		value, isSent := now.Header[header]
		switch {
		case isSent && len(values) == 0:
			return fmt.Sprintf("the answer to %s has a new header, %s", name, header), nil
		case !isSent && len(values) == len(alike):
			return fmt.Sprintf("the answer to %s lacks the header %s", name, header), nil
		case !isSent:
			continue // some old answers do too
		}
		m, varied := compareText(values, value)
		if m != nil {
			return fmt.Sprintf("the header %s of the answer to %s %s", header, name, m.describe(c.harmless)), nil
		}
		if varied {
			varies = append(varies, "the header "+header)
		}
	}
	var bodies []string
	for _, old := range alike {
		bodies = append(bodies, string(old.Body))
	}
	m, varied := compareText(bodies, string(now.Body))
	if m != nil {
		return fmt.Sprintf("the body of the answer to %s %s", name, m.describe(c.harmless)), nil
	}
	if varied {
		varies = append(varies, "parts of the body of "+name)
	}
	return "", varies
}

func headersOf(answers []Answer) []string {
	all := map[string]string{}
	for _, a := range answers {
		maps.Copy(all, a.Header)
	}
	return slices.Sorted(maps.Keys(all))
}

// frozen looks for a part that was new in every answer, as an id is, and now never
// changes. Any one value of it would pass for one of the old side's.
func frozen(olds []*Request, now *Request) (difference string) {
	if len(now.InOrder) < 2 {
		return ""
	}
	parts := map[string]func(Answer) string{"the body": func(a Answer) string { return string(a.Body) }}
	for name := range now.InOrder[0].Header {
		parts["the header "+name] = func(a Answer) string { return a.Header[name] }
	}
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		repeats := func(old *Request) bool { return countValues(old.InOrder, parts[name]) < len(old.InOrder) }
		if !slices.ContainsFunc(olds, repeats) && countValues(now.all(), parts[name]) == 1 {
			return fmt.Sprintf("%s of the answer to %s was different each time, and is now always the same", name, now.Name)
		}
	}
	return ""
}

func countValues(answers []Answer, part func(Answer) string) int {
	values := map[string]bool{}
	for _, a := range answers {
		values[part(a)] = true
	}
	return len(values)
}
