package calls

import (
	"fmt"
	"go/types"
	"strings"

	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

func (w *speller) callback(v harness.Value, s *shape, sig *types.Signature) string {
	head, args := w.header(sig)
	if v.Int == harness.Comparing {
		order := w.using("cmp.Compare(len(fmt.Sprint(a0)), len(fmt.Sprint(a1)))", "cmp", "fmt")
		if s.results[0].typ.String() == "bool" {
			order += " < 0"
		}
		return "func" + head + " { return " + order + " }"
	}
	var printable, body []string
	for i, arg := range args {
		if v.Str[i] == 'y' {
			printable = append(printable, arg)
		}
	}
	key := "fmt.Sprint([]interface{}{" + strings.Join(printable, ", ") + "})"
	if v.Int == harness.Logged {
		body = append(body, w.using("calls = append(calls, "+key+")", "fmt"))
	}
	if v.Int == harness.Flaky {
		body = append(body, w.firstFails(s, key))
	}
	var turn string
	if v.Int == harness.Producing {
		turn = w.variable("turn")
		w.line("%s := -1", turn)
		body = append(body, turn+"++")
	}
	for i, choice := range v.Elems {
		var results []string
		for j, result := range choice.Elems {
			results = append(results, w.value(result, s.results[j], ""))
		}
		switch statement := "return " + strings.Join(results, ", "); {
		case len(results) == 0:
		case i == len(v.Elems)-1:
			body = append(body, statement)
		default:
			test := turn
			if turn == "" {
				test = w.using("crc32.ChecksumIEEE([]byte("+key+"))", "hash/crc32", "fmt")
			}
			body = append(body, fmt.Sprintf("if %s%%%d == %d {\n%s\n}", test, len(v.Elems), i, statement))
		}
	}
	return "func" + head + " {\n" + strings.Join(body, "\n") + "\n}"
}

// firstFails returns the statement with which a callback fails the first time that it has a key.
func (w *speller) firstFails(s *shape, key string) string {
	asked := w.variable("asked")
	w.line("%s := map[string]bool{}", asked)
	var results []string
	for _, result := range s.results[:len(s.results)-1] {
		results = append(results, w.zero(result.typ))
	}
	statement := fmt.Sprintf("if key := %s; !%s[key] {\n%[2]s[key] = true\nreturn %s, errors.New(%q)\n}", key, asked, strings.Join(results, ", "), harness.NotNow)
	return w.using(statement, "errors", "fmt")
}
