package regexpforsimplematch

import (
	"regexp/syntax"
	"slices"
	"strings"
)

// mostWords bounds a pattern that is tested word by word.
const mostWords = 16

// wordsOf lists the strings that a pattern matches, if they are few and it has no anchor.
func wordsOf(re *syntax.Regexp) ([]string, bool) {
	switch re.Op {
	case syntax.OpEmptyMatch:
		return []string{""}, true
	case syntax.OpLiteral:
		text, ok := literalOf(re)
		return []string{text}, ok
	case syntax.OpCharClass:
		c, ok := classOf(re)
		return strings.Split(c.members(), ""), ok && !c.high && len(c.members()) <= 4
	case syntax.OpCapture:
		return wordsOf(re.Sub[0])
	case syntax.OpQuest:
		words, ok := wordsOf(re.Sub[0])
		return append(words, ""), ok
	case syntax.OpAlternate, syntax.OpConcat:
		return combine(re)
	}
	return nil, false
}

func combine(re *syntax.Regexp) (all []string, ok bool) {
	if re.Op == syntax.OpConcat {
		all = []string{""}
	}
	for _, sub := range re.Sub {
		words, ok := wordsOf(sub)
		if !ok {
			return nil, false
		}
		if re.Op == syntax.OpConcat {
			var joined []string
			for _, head := range all {
				for _, tail := range words {
					joined = append(joined, head+tail)
				}
			}
			all, words = nil, joined
		}
		if all = append(all, words...); len(all) > mostWords {
			return nil, false
		}
	}
	return all, true
}

// anchoredWords is wordsOf for a pattern that may start with ^ and end with $.
func anchoredWords(tree *syntax.Regexp) (words []string, begin, end, ok bool) {
	subs := []*syntax.Regexp{tree}
	if tree.Op == syntax.OpConcat {
		subs = tree.Sub
	}
	if begin = subs[0].Op == syntax.OpBeginText; begin {
		subs = subs[1:]
	}
	if end = len(subs) > 0 && subs[len(subs)-1].Op == syntax.OpEndText; end {
		subs = subs[:len(subs)-1]
	}
	words, ok = combine(&syntax.Regexp{Op: syntax.OpConcat, Sub: subs})
	return words, begin, end, ok && len(words) > 0
}

// mostBranches bounds a pattern that is tested branch by branch.
const mostBranches = 4

// branchesOf multiplies out the alternations of a pattern that no repeat holds.
func branchesOf(re *syntax.Regexp) (all []*syntax.Regexp) {
	switch re.Op {
	case syntax.OpCapture:
		return branchesOf(re.Sub[0])
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			all = append(all, branchesOf(sub)...)
		}
		return all
	case syntax.OpConcat:
		all = []*syntax.Regexp{{Op: syntax.OpConcat}}
		for _, sub := range re.Sub {
			var longer []*syntax.Regexp
			for _, head := range all[:min(len(all), mostBranches+1)] {
				for _, tail := range branchesOf(sub) {
					longer = append(longer, &syntax.Regexp{Op: syntax.OpConcat, Sub: append(slices.Clip(head.Sub), tail)})
				}
			}
			all = longer
		}
		return all
	}
	return []*syntax.Regexp{re}
}

// isSimple reports whether a person could write the pattern as a few lines of
// code, where this rule cannot: it is short and repeats no group.
func isSimple(tree *syntax.Regexp) bool {
	if _, _, _, ok := anchoredWords(tree); ok {
		return true
	}
	const mostAtoms = 12
	atoms, nested := 0, false
	var walk func(re *syntax.Regexp, repeated bool)
	walk = func(re *syntax.Regexp, repeated bool) {
		if len(re.Sub) == 0 && re.Op != syntax.OpBeginText && re.Op != syntax.OpEndText {
			atoms++
		}
		nested = nested || repeated && len(re.Sub) > 1
		for _, sub := range re.Sub {
			walk(sub, repeated || re.Op == syntax.OpStar || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat)
		}
	}
	walk(tree, false)
	return atoms <= mostAtoms && !nested
}
