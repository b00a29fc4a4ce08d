package regexpforsimplematch

import "slices"

// onePass reports whether taking as much as possible of each piece, byte by byte
// and with no backing up, finds what the engine finds, in linear time.
func (sh shape) onePass() bool {
	if !sh.begin && !slices.ContainsFunc(sh.pieces, isNeeded) {
		return false // it matches the empty string everywhere
	}
	if !sh.unambiguous(sh.pieces, class{}) {
		return false
	}
	for i, p := range sh.pieces {
		// A search that fails after a long run must not walk the run again from each of its bytes.
		mayFail := sh.end || slices.ContainsFunc(sh.pieces[i+1:], isNeeded)
		rescans := p.group == nil && isLong(p) && mayFail
		switch {
		case sh.begin:
		case p.group != nil && (i == 0 || mayFail):
			return false
		case p.group != nil && (p.min > 0 || slices.ContainsFunc(p.group[:len(p.group)-1], isLong)):
			return false
		case rescans && sh.restartsIn(i) && !sh.skipsRun(i): // the first piece always skips its run
			return false
		}
	}
	return true
}

func isNeeded(p piece) bool { return p.min > 0 }
func isLong(p piece) bool   { return p.max == unbounded }

// unambiguous reports whether the next byte always says which piece it belongs
// to. after holds the bytes that may follow the pieces.
func (sh shape) unambiguous(pieces []piece, after class) bool {
	for i, p := range pieces {
		follow := firstOf(pieces[i+1:], after)
		switch {
		case p.min != p.max && p.class.overlaps(follow):
			return false
		case p.group != nil:
			if p.max != 1 {
				follow = follow.with(p.class)
			}
			if !sh.unambiguous(p.group, follow) {
				return false
			}
		case p.literal != "" || !p.class.high || p.min <= 1 && p.max == unbounded:
		case p.max != 1 || p.min != 1 || !sh.begin && len(sh.pieces) > 1:
			return false // it counts characters, and a search by bytes could start inside one
		}
	}
	return true
}

// firstOf returns the bytes that the pieces, and then what comes after them, may start with.
func firstOf(pieces []piece, after class) (first class) {
	for _, p := range pieces {
		if first = first.with(p.class); p.min > 0 {
			return first
		}
	}
	return first.with(after)
}

// restartsIn reports whether a new try could start inside piece i and get as far as it again.
func (sh shape) restartsIn(i int) bool {
	return !slices.ContainsFunc(sh.pieces[:i], func(p piece) bool { return p.min > 0 && !p.class.overlaps(sh.pieces[i].class) })
}

// skipsRun reports whether a try that starts inside piece i would end it at the
// same place, and so fail as the one before did.
func (sh shape) skipsRun(i int) bool {
	p, opener := sh.pieces[i], sh.pieces[0]
	if p.group != nil || p.max != unbounded {
		return false
	}
	oneByte := opener.min == 1 && opener.max == 1 && len(opener.literal) <= 1
	opens := i == 1 && oneByte && opener.group == nil
	return i == 0 || opens && sh.restartsIn(1)
}
