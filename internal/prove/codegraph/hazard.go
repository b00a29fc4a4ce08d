package codegraph

import (
	"go/types"
	"regexp"
	"strings"
)

func names(alternatives string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join(strings.Fields(alternatives), "|") + `)$`)
}

var (
	// computing holds the standard packages that only compute, but for what is in excepted.
	computing = names(`archive/.* bufio bytes cmp compress/.* container/.* context crypto(/.*)? embed encoding(/.*)? errors expvar flag fmt
		go/(ast|constant|doc|doc/comment|format|parser|printer|scanner|token|types|version) hash(/.*)? html(/.*)? image(/.*)? index/.*
		internal/(abi|asan|bytealg|byteorder|cpu|fmtsort|goarch|godebug|goos|itoa|msan|race|reflectlite|saferio|strconv|stringslite)
		io io/fs iter log log/slog maps math(/.*)? mime(/.*)? net/(http|http/httptest|mail|netip|textproto|url) path path/filepath reflect
		regexp(/.*)? runtime runtime/(debug|metrics) slices sort strconv strings structs sync(/.*)? testing/(fstest|iotest) text/.* time
		unicode(/.*)? unique unsafe weak vendor/golang.org/x/(text|crypto)/.* vendor/golang.org/x/net/(idna|http/httpguts)`)

	// excepted holds what leaves the process, in packages that otherwise compute.
	excepted = map[string]*regexp.Regexp{
		"archive/zip":       names(`OpenReader`),
		"crypto/tls":        names(`Dial.* Listen Load.*`),
		"crypto/x509":       names(`SystemCertPool Certificate\.Verify`),
		"go/parser":         names(`ParseDir ParseFile ParseExprFrom`),
		"html/template":     names(`(Template\.)?Parse(Files|Glob)`),
		"text/template":     names(`(Template\.)?Parse(Files|Glob)`),
		"mime":              names(`TypeByExtension ExtensionsByType AddExtensionType`),
		"mime/multipart":    names(`Reader\.ReadForm FileHeader\.Open Form\.RemoveAll`),
		"net/http":          names(`Get Head Post PostForm Client(\..*)? Transport(\..*)? Server(\..*)? DefaultClient DefaultTransport Dir(\..*)? ListenAndServe.* Serve ServeTLS ServeFile NewFileTransport`),
		"net/http/httptest": names(`New.*Server Server(\..*)?`),
		"net/textproto":     names(`Dial`),
		"path/filepath":     names(`Walk WalkDir Glob EvalSymlinks`),
		"runtime/debug":     names(`WriteHeapDump`),
		"time":              names(`LoadLocation`),
	}

	// allowed holds what only computes, in the other standard packages. The
	// harness's standard streams are its own, and its exit is noticed.
	allowed = map[string]*regexp.Regexp{
		"os": names(`Stdin Stdout Stderr File\.(Read|Write|WriteString) Exit Args Getenv LookupEnv Expand(Env)? Getpid Getpagesize
			Err.* Is[A-Z].* \w+Error\..*`),
		"io/ioutil": names(`ReadAll NopCloser Discard`),
		"net": names(`Parse.* SplitHostPort JoinHostPort CIDRMask IPv[46].* (IP|IPMask|IPNet|HardwareAddr|\w+Addr|\w+Error)\..* Err.*
			(TCP|UDP)AddrFromAddrPort`),
		"syscall": names(`Errno\..*`),
	}

	// connecting holds the types, in those other packages, whose zero value can be put to use through an interface.
	connecting = names(`Dialer Resolver ListenConfig Cmd Process ReverseProxy`)

	// systemCalls holds the packages outside the standard library that call the kernel from assembly.
	systemCalls = names(`golang.org/x/sys/(unix|windows|plan9)(/.*)? github.com/ebitengine/purego`)
)

// leavesProcess reports whether a function, variable or type can, by itself, reach
// the file system, the network or another process. What is not known to be harmless can.
func leavesProcess(obj types.Object, path, name string, standard bool) bool {
	_, isType := obj.(*types.TypeName)
	switch {
	case !standard:
		return strings.HasPrefix(name, "_Cfunc_") || !isType && systemCalls.MatchString(path)
	case computing.MatchString(path):
		return excepted[path] != nil && excepted[path].MatchString(name)
	case isType:
		return connecting.MatchString(name)
	}
	return allowed[path] == nil || !allowed[path].MatchString(name)
}
