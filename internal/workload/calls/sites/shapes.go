package sites

import (
	"fmt"
	"strings"
)

// The largest signature that has a wrapper.
const mostParams, mostResults = 12, 5

// A shape is what a wrapper must know of a signature. Inference gives it the
// types, so that a site need not name them and a repeat needs no reflection.
type shape struct {
	method          bool
	params, results int
	variadic        bool
}

// name is F2R1 for a function with two parameters and a result, and M1VR0 for a variadic method.
func (s shape) name() string {
	kind, variadic := "F", ""
	if s.method {
		kind = "M"
	}
	if s.variadic {
		variadic = "V"
	}
	return fmt.Sprintf("%s%d%sR%d", kind, s.params, variadic, s.results)
}

// allShapes is the source of every wrapper. It is always the same, so the build cache keeps it.
func allShapes() string {
	var source strings.Builder
	source.WriteString("package tap\n\nimport \"unsafe\"\n")
	for _, method := range []bool{false, true} {
		for params := range mostParams + 1 {
			for results := range mostResults + 1 {
				source.WriteString(shape{method, params, results, false}.source())
				if params > 0 {
					source.WriteString(shape{method, params, results, true}.source())
				}
			}
		}
	}
	return source.String()
}

// source returns a wrapper such as this one:
//
//	func F1R1[A0, R0 any](site Site, f func(a0 A0) (R0)) func(a0 A0) (R0) {
//		if IsPlain(site, f) { return f }
//		return func(a0 A0) (R0) {
//			type frame struct{ A0 A0 }
//			out := new(struct{ R0 R0 })
//			Watch(site, f, &frame{a0}, out, func(p unsafe.Pointer) { x := (*frame)(p); out.R0 = f(x.A0) })
//			return out.R0
//		}
//	}
//
// That of a method returns a function that takes the receiver, and returns the above.
func (s shape) source() string {
	var typeParams, params, fields, values, args []string
	add := func(name, value string, variadic bool) {
		param, field, arg := value+" "+name, name+" "+name, "x."+name
		if variadic {
			param, field, arg = value+" ..."+name, name+" []"+name, arg+"..."
		}
		typeParams, params, fields = append(typeParams, name), append(params, param), append(fields, field)
		values, args = append(values, value), append(args, arg)
	}
	if s.method {
		add("Recv", "recv", false)
	}
	for i := range s.params {
		add(fmt.Sprint("A", i), fmt.Sprint("a", i), s.variadic && i == s.params-1)
	}
	var results, outFields, outs []string
	for i := range s.results {
		name := fmt.Sprint("R", i)
		results, outFields, outs = append(results, name), append(outFields, name+" "+name), append(outs, "out."+name)
	}
	list := func(items []string) string { return strings.Join(items, ", ") }
	signature := func(params []string) string { return fmt.Sprintf("func(%s) (%s)", list(params), list(results)) }
	call := "f(" + list(args) + ")"
	if s.results > 0 {
		call = list(outs) + " = " + call
	}
	body := fmt.Sprintf(`{
	type frame struct{ %s }
	out := new(struct{ %s })
	Watch(site, f, &frame{%s}, out, func(p unsafe.Pointer) { x := (*frame)(p); _ = x; %s })
	return %s
}`, strings.Join(fields, "; "), strings.Join(outFields, "; "), list(values), call, list(outs))

	head := s.name()
	typeParams = append(typeParams, results...)
	if len(typeParams) > 0 {
		head += "[" + list(typeParams) + " any]"
	}
	head = fmt.Sprintf("\nfunc %s(site Site, f %s)", head, signature(params))
	if !s.method {
		return fmt.Sprintf("%s %s {\nif IsPlain(site, f) { return f }\nreturn %[2]s %s\n}\n", head, signature(params), body)
	}
	return fmt.Sprintf("%s func(Recv) %s {\nreturn func(recv Recv) %[2]s { return %[2]s %s }\n}\n", head, signature(params[1:]), body)
}
