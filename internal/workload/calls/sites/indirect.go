package sites

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

var (
	encoders = []string{"MarshalJSON", "MarshalText", "MarshalXML", "MarshalBinary", "GobEncode"}
	decoders = []string{"UnmarshalJSON", "UnmarshalText", "UnmarshalXML", "UnmarshalBinary", "GobDecode"}
	printers = []string{"String", "Format", "GoString"}
	streams  = []string{"Read", "Write", "WriteTo", "ReadFrom"}
	sorters  = []string{"Less"}
)

// callbacks holds the functions of the standard library through which tests
// reach the user's code, each with the methods that it calls on what it is given.
var callbacks = map[string][]string{
	"encoding/json.Marshal": encoders, "encoding/json.MarshalIndent": encoders, "(*encoding/json.Encoder).Encode": encoders,
	"encoding/json.Unmarshal": decoders, "(*encoding/json.Decoder).Decode": decoders,
	"encoding/xml.Marshal": encoders, "encoding/xml.MarshalIndent": encoders, "encoding/xml.Unmarshal": decoders,
	"fmt.Sprint": printers, "fmt.Sprintf": printers, "fmt.Sprintln": printers, "fmt.Fprint": streams, "fmt.Fprintf": streams,
	"io.ReadAll": streams, "io/ioutil.ReadAll": streams, "io.ReadFull": streams, "io.Copy": streams, "io.CopyN": streams, "io.WriteString": streams,
	"sort.Sort": sorters, "sort.Stable": sorters, "container/heap.Init": sorters, "container/heap.Push": sorters, "container/heap.Pop": sorters,
}

// mayCallBack reports whether a function that is not the user's may call one that is. Package tap looks again, at the values.
func (f *finder) mayCallBack(fn *types.Func, call *ast.CallExpr) bool {
	// A router leads to the user's handlers.
	if fn.Name() == "ServeHTTP" {
		return !f.inTestFile(fn.Pos())
	}
	methods := callbacks[fn.FullName()]
	if methods == nil {
		return false
	}
	return slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
		t := f.loaded.TypesInfo.TypeOf(arg)
		if iface, ok := t.Underlying().(*types.Interface); ok {
			// An io.Reader may be the user's. A value of type any is too often only a test's message.
			return slices.ContainsFunc(slices.Collect(iface.Methods()), func(m *types.Func) bool { return slices.Contains(methods, m.Name()) })
		}
		return f.holdsMethod(t, methods, map[types.Type]bool{})
	})
}

// holdsMethod reports whether a type, or one within it, has one of the methods from the user's code.
func (f *finder) holdsMethod(t types.Type, methods []string, seen map[types.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	for _, name := range methods {
		if method, _, _ := types.LookupFieldOrMethod(t, true, nil, name); method != nil && f.isOwn(method) {
			return true
		}
	}
	switch t := t.Underlying().(type) {
	case interface{ Elem() types.Type }:
		return f.holdsMethod(t.Elem(), methods, seen)
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(field *types.Var) bool {
			return field.Exported() && f.holdsMethod(field.Type(), methods, seen)
		})
	}
	return false
}

func isTestServer(fn *types.Func) bool {
	servers := []string{"net/http/httptest.NewServer", "net/http/httptest.NewTLSServer", "net/http/httptest.NewUnstartedServer"}
	return fn != nil && slices.Contains(servers, fn.FullName())
}

// serverSource wraps a handler. The call that tap sees has a copy of the request, and a recorder in place of the connection.
const serverSource = `func %[1]s(h HTTP.Handler) HTTP.Handler {
	if h == nil { return nil };
	return HTTP.HandlerFunc(func(w HTTP.ResponseWriter, r *HTTP.Request) {
		if r.ContentLength < 0 || r.Method == "CONNECT" || r.Header.Get("Upgrade")+r.Header.Get("Expect") != "" { h.ServeHTTP(w, r); return };
		body, _ := IO.ReadAll(r.Body);
		r.Body = IO.NopCloser(BYTES.NewReader(body));
		again := HTTPTEST.NewRequest(r.Method, r.RequestURI, BYTES.NewReader(body));
		again.Header = r.Header.Clone();
		TAP.Instead(%[2]s, HTTP.Handler.ServeHTTP, h, HTTP.ResponseWriter(HTTPTEST.NewRecorder()), again, func() { h.ServeHTTP(w, r) })
	})
}`

// rewriteServer makes a site of the requests that a test's server gets.
func (r *rewriter) rewriteServer() {
	s := r.site
	s.Callee, s.Method, s.Dynamic, s.Indirect = "ServeHTTP", true, true, true
	source := strings.NewReplacer(
		"\n", " ", "TAP.", tapName+".", "HTTPTEST.", r.use("net/http/httptest")+".", "HTTP.", r.use("net/http")+".",
		"IO.", r.use("io")+".", "BYTES.", r.use("bytes")+".",
	).Replace(serverSource)
	name := r.newName()
	s.decls = append(s.decls, fmt.Sprintf(source, name, r.literal()))
	r.replace(r.call.Lparen+1, r.call.Lparen+1, name+"(")
	r.replace(r.call.Args[0].End(), r.call.Args[0].End(), ")")
}
