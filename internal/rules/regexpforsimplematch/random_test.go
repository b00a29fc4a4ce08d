package regexpforsimplematch_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/rule/ruletest"
	"github.com/pitstop/pitstop/internal/rules/regexpforsimplematch"
)

var (
	seed     = flag.Uint64("seed", 1, "the seed of the random patterns")
	patterns = flag.Int("patterns", 400, "how many random patterns to try")
)

const program = `package main

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
)

var upper = strings.ToUpper

%s

func main() {
	inputs := []string{""}
	for i := 0; len(inputs) < 2801; i++ {
		for _, c := range []string{"a", "b", "B", "-", "\n", "é", "\xa9"} {
			inputs = append(inputs, inputs[i]+c)
		}
	}
	for i := range 600 {
		inputs = append(inputs, inputs[i*31%%400]+inputs[i*17%%57]+inputs[i*7%%400])
	}
	for i, try := range []struct {
		pattern string
		run func(string) any
	}{%s} {
		sum := crc32.NewIEEE()
		for _, s := range inputs {
			fmt.Fprintf(sum, "%%#v", try.run(s))
		}
		fmt.Printf("try%%d %%q %%x\n", i, try.pattern, sum.Sum32())
	}
}
`

var calls = []string{
	"MatchString(s)", "MatchString(s)", "MatchString(s)", "Match([]byte(s))", "FindString(s)", "Find([]byte(s))", "FindStringIndex(s)",
	"FindStringSubmatch(s)", "FindSubmatch([]byte(s))", "FindAllString(s, -1)", "FindAll([]byte(s), -1)", "FindAllStringIndex(s, -1)",
	"FindAllStringSubmatch(s, -1)", "Split(s, -1)", `ReplaceAllString(s, "")`, `ReplaceAllString(s, "_")`,
	`ReplaceAll([]byte(s), []byte(""))`, "ReplaceAllStringFunc(s, upper)",
}

// TestRandomPatterns compares the plain code with the engine on every short input.
func TestRandomPatterns(t *testing.T) {
	random := rand.New(rand.NewPCG(*seed, 0))
	var decls, names strings.Builder
	for i := 0; i < *patterns; {
		pattern := pick(random, "", "", "^") + sequence(random, 0) + pick(random, "", "", "$")
		if _, err := regexp.Compile(pattern); err == nil {
			fmt.Fprintf(&decls, "var pattern%d = regexp.MustCompile(%q)\n\nfunc try%[1]d(s string) any { return pattern%[1]d.%[3]s }\n\n", i, pattern, pick(random, calls...))
			fmt.Fprintf(&names, "{%q, try%d},\n", pattern, i)
			i++
		}
	}
	if fixes := ruletest.Agree(t, regexpforsimplematch.Rule, fmt.Sprintf(program, &decls, &names)); fixes < *patterns/5 {
		t.Errorf("only %d of %d patterns got an edit, too few to tell much", fixes, *patterns)
	}
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func sequence(random *rand.Rand, depth int) (text string) {
	for range 1 + random.IntN(3-depth) {
		atom := pick(random, "a", "b", "-", "é", "ab", `\n`, ".", "[ab]", "[^a]", "[^-]", `\w`, `\W`, "(?i:b)")
		if depth == 0 && random.IntN(4) == 0 {
			if atom = sequence(random, 1); random.IntN(3) == 0 {
				atom += "|" + pick(random, sequence(random, 1), "$", "^")
			}
			atom = pick(random, "(", "(?:") + atom + ")"
		}
		text += atom + pick(random, "", "", "", "", "+", "+", "*", "?", "{2}", "{1,2}")
	}
	return text
}

// TestRandomQuickWays does the same for patterns with nested choices, which keep their Regexp.
func TestRandomQuickWays(t *testing.T) {
	random := rand.New(rand.NewPCG(*seed, 1))
	var decls, names strings.Builder
	count := *patterns / 4
	for i := range count {
		pattern := "^" + choices(random, 0) + pick(random, "", "$", "$")
		call := pick(random, "FindStringSubmatch(s)", "FindStringSubmatch(s)", "MatchString(s)")
		fmt.Fprintf(&decls, "var pattern%d = regexp.MustCompile(%q)\n\nfunc try%[1]d(s string) any { return pattern%[1]d.%[3]s }\n\n", i, pattern, call)
		fmt.Fprintf(&names, "{%q, try%d},\n", pattern, i)
	}
	if fixes := ruletest.Agree(t, regexpforsimplematch.Rule, fmt.Sprintf(program, &decls, &names)); fixes < count/2 {
		t.Errorf("only %d of %d patterns got an edit, too few to tell much", fixes, count)
	}
}

func choices(random *rand.Rand, depth int) (text string) {
	for range 1 + random.IntN(2) {
		atom := pick(random, "a", "a", "b", "-", "ab", "[ab]", "[a-]", `\w`, `\w`, "[^a]", "(?i:b)", "(?i:ab)", "[bé]", "(?s:.)")
		if depth < 2 && random.IntN(2+depth) == 0 {
			atom = pick(random, "(", "(", "(?:") + choices(random, depth+1) + pick(random, "", "", "|", "|$", "|"+choices(random, depth+1)) + ")"
		}
		text += atom + pick(random, "", "", "", "", "+", "*", "?", "?", "{2}", "{1,2}", "{0,2}", "{2,}")
	}
	return text
}
