package safeguards

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// A family is safeguards of one sort, and what it takes to keep one.
type family struct {
	kind Kind
	// lost follows a function's name when a guard is gone; %s is the guard's detail. A family without it is only evidence.
	lost string
	// counted: each one matters, as the Sync of a file and that of its folder do.
	counted bool
	// always: it must not come to depend on the data.
	always bool
	// eachCall: it must not move to the program's start, or to another goroutine.
	eachCall bool
	// eachRound: it must stay in a loop.
	eachRound bool
	// far: it counts however many unchanged functions lie between it and the change. Others count through one.
	far bool
}

var (
	durable       = &family{lost: "no longer syncs to disk as it did", counted: true, always: true, eachCall: true, far: true}
	constantTime  = &family{lost: "no longer compares in constant time", counted: true, always: true, eachCall: true, far: true}
	secureRandom  = &family{lost: "no longer takes its random numbers from crypto/rand", eachCall: true, far: true}
	cryptography  = &family{lost: "no longer uses %s", far: true}
	fileGuard     = &family{lost: "no longer uses %s"}
	fileMode      = &family{lost: "no longer keeps a file to its owner, with mode %s"}
	readLimit     = &family{lost: "no longer limits how much it reads"}
	limit         = &family{lost: "no longer checks the limit %s"}
	earlyLimit    = &family{lost: "now checks the limit %s only after it has taken the memory"}
	deadline      = &family{lost: "no longer has a deadline or a timeout"}
	contextCheck  = &family{lost: "no longer checks its context as often", eachRound: true}
	recovery      = &family{lost: "no longer recovers from a panic"}
	checkedError  = &family{lost: "no longer checks the error of %s"}
	flushing      = &family{lost: "no longer flushes what it writes"}
	streaming     = &family{lost: "no longer sends each part of a response as soon as it is written", eachRound: true}
	environment   = &family{lost: "no longer reads the environment on each call", eachCall: true}
	backOff       = &family{lost: "no longer pauses as it did before it tries again"}
	rateLimit     = &family{lost: "no longer keeps to its rate limit"}
	throttle      = &family{lost: "no longer keeps to its limit on how many goroutines work at once"}
	wakingAll     = &family{kind: Concurrency, lost: "no longer wakes all that wait, so one may sleep on"}
	unpinning     = &family{kind: Resource, lost: "no longer clones a string, so a part may keep the whole alive"}
	closing       = &family{kind: Resource, lost: "no longer closes its %s"}
	alwaysClosing = &family{kind: Resource, lost: "no longer closes its %s on every path"}

	// These are evidence for and against the others.
	bound        = &family{} // a value that something is compared with, or cut to
	earlyBound   = &family{} // the same, before the memory is taken
	holding      = &family{} // a value that can be closed
	buffering    = &family{} // a value that can be flushed
	ignoredError = &family{}
	weakRandom   = &family{}
	background   = &family{} // a goroutine, a timer or a finalizer
	several      = &family{} // goroutines that a loop starts
	oneForEach   = &family{} // the same, as many as there are items
	sleeping     = &family{} // a wait on a sync.Cond
	wrapping     = &family{} // a narrow counter that marks what has been seen
	waiting      = &family{} // a way to wait for one
	setting      = &family{}
	unverified   = &family{} // TLS without certificates
	quickHash    = &family{} // one whose sums are easy to make collide
	numberKey    = &family{} // a look-up by what could be such a sum
	equality     = &family{} // a comparison of two texts or records
)

// goroutine is the detail of the background work that a go statement starts.
const goroutine = "a goroutine"

// A guard is one safeguard, as it is known on both sides.
type guard struct {
	*family
	detail string
}

// A site is where a function has a guard.
type site struct {
	guard
	place
	position token.Position
}

// A ref is where a function calls or mentions another.
type ref struct {
	to *function
	place
}

// byName gives the family of what a function may call or mention. The first group, if there is one, is the guard's detail.
var byName = []struct {
	pattern *regexp.Regexp
	family  *family
}{
	{regexp.MustCompile(`\)\.Sync$|^(?:syscall|golang.org/x/sys/\w+)\.(?:F(?:data)?sync|Msync|FlushFileBuffers)$|\.O_D?SYNC$`), durable},
	{regexp.MustCompile(`^crypto/subtle\.ConstantTime|^crypto/hmac\.Equal$`), constantTime},
	{regexp.MustCompile(`^crypto/rand\.`), secureRandom},
	{regexp.MustCompile(`^\(?\*?math/rand(?:/v2)?\.`), weakRandom},
	{regexp.MustCompile(`^((?:golang.org/x/)?crypto/(?:sha\d+|hmac|aes|cipher|ecdsa|ed25519|rsa|x509|tls|bcrypt|scrypt|argon2|pbkdf2|blake2.))\.`), cryptography},
	{regexp.MustCompile(`^(os\.Rename|os\.O_EXCL|os\.OpenRoot|os\.OpenInRoot|syscall\.Flock|syscall\.O_NOFOLLOW|golang.org/x/sys/unix\.Flock)$`), fileGuard},
	{regexp.MustCompile(`^io\.(?:LimitReader|LimitedReader|CopyN)$|^net/http\.MaxBytes(?:Reader|Handler)$`), readLimit},
	{regexp.MustCompile(`\)\.Set(?:Read|Write)?Deadline$|^context\.With(?:Timeout|Deadline)|^time\.(?:After|NewTimer)$|^\(\*time.Timer\)\.Reset$|^net\.DialTimeout$|^net/http\.TimeoutHandler$`), deadline},
	{regexp.MustCompile(`^\(context\.Context\)\.(?:Err|Done)$|^context\.(?:Cause|AfterFunc)$`), contextCheck},
	{regexp.MustCompile(`^(time\.AfterFunc|runtime\.SetFinalizer|runtime\.AddCleanup)$`), background},
	{regexp.MustCompile(`^\(\*golang.org/x/time/rate\.Limiter\)\.(?:Wait|Allow|Reserve)`), rateLimit},
	{regexp.MustCompile(`^\(\*sync\.Cond\)\.Broadcast$`), wakingAll},
	{regexp.MustCompile(`\)\.Wait$`), waiting},
	{regexp.MustCompile(`^\(\*?net/http\.(?:Flusher|ResponseController)\)\.Flush$`), streaming},
	{regexp.MustCompile(`\)\.Flush$`), flushing},
	{regexp.MustCompile(`^os\.(?:Getenv|LookupEnv|Environ|ExpandEnv|Getwd)$`), environment},
	{regexp.MustCompile(`^strings\.Clone$`), unpinning},
	{regexp.MustCompile(`^\(?\*?(?:hash/(?:crc32|crc64|adler32|fnv|maphash)|\S*(?:xxhash|xxh3|murmur3)\S*)\)?\.`), quickHash},
	{regexp.MustCompile(`^(?:bytes|slices|maps|strings)\.(?:Equal|Compare)|^reflect\.DeepEqual$`), equality},
}

var (
	setsRuntime    = regexp.MustCompile(`^runtime/debug\.Set(GCPercent|MemoryLimit|MaxStack|MaxThreads|PanicOnFault)$|^runtime\.(GOMAXPROCS|SetDefaultGOMAXPROCS|Set\w+Profile\w+)$`)
	ignoresContext = regexp.MustCompile(`^context\.|log/slog\.|runtime/(pprof|trace)\.`)
	hashesSlowly   = regexp.MustCompile(`crypto/(bcrypt\.GenerateFromPassword|scrypt\.Key|argon2\.\w+|pbkdf2\.Key|rsa\.GenerateKey)$`)
)

// A scanner finds the sites and the refs of one function.
type scanner struct {
	*program
	f    *function
	info *types.Info
	// node is the one at hand, and stack holds those around it.
	node  ast.Node
	stack []ast.Node
}

func (p *program) scan(f *function, code ast.Node) {
	s := &scanner{program: p, f: f, info: f.pkg.TypesInfo}
	ast.PreorderStack(code, nil, func(node ast.Node, stack []ast.Node) bool {
		s.node, s.stack = node, stack
		switch node := node.(type) {
		case *ast.Ident:
			s.name(node)
		case *ast.CallExpr:
			s.call(node)
		case *ast.BinaryExpr:
			s.comparison(node)
			s.noteEquality(node)
		case *ast.BasicLit:
			s.noteHashConstant(node)
		case *ast.IndexExpr:
			s.noteLookup(node)
		case *ast.GoStmt:
			s.add(background, goroutine)
			s.noteStart()
		case *ast.IncDecStmt:
			s.noteStamp(node)
		case *ast.UnaryExpr:
			if node.Op == token.ARROW {
				s.add(waiting, "")
			}
		case *ast.RangeStmt:
			if _, ok := s.info.TypeOf(node.X).Underlying().(*types.Chan); ok {
				s.add(waiting, "")
			}
		}
		return true
	})
}

func (s *scanner) add(f *family, detail string) {
	at := placeOf(s.info, s.node, s.stack)
	// A variable's value is worked out once, but a function in it runs when it is called.
	if s.f.atStart && !slices.ContainsFunc(s.stack, is[*ast.FuncLit]) {
		at.detached = true
	}
	s.f.sites = append(s.f.sites, site{guard{f, detail}, at, s.f.pkg.Fset.Position(s.node.Pos())})
}

func (s *scanner) name(id *ast.Ident) {
	object := s.info.Uses[id]
	if object == nil {
		return
	}
	if v, ok := object.(*types.Var); ok {
		s.variable(v)
	}
	s.noteHashConstant(id)
	key := keyOf(object)
	if to := s.funcs[key]; to != nil {
		at := placeOf(s.info, id, s.stack)
		at.detached = at.detached || s.f.atStart && !slices.ContainsFunc(s.stack, is[*ast.FuncLit])
		s.f.refs = append(s.f.refs, ref{to, at})
		to.escapes = to.escapes || !to.atStart && !s.isCalledHere(object)
		return
	}
	if key == "" {
		return
	}
	for _, known := range byName {
		if match := known.pattern.FindStringSubmatch(key); match != nil {
			s.add(known.family, strings.Join(match[1:], ""))
			return
		}
	}
	if key == "runtime.MemProfileRate" {
		s.add(setting, key)
	}
}

// isCalledHere reports whether the name at hand is that of a function which is called, and not with go.
func (s *scanner) isCalledHere(fn types.Object) bool {
	for i, outer := range slices.Backward(s.stack) {
		if call, ok := outer.(*ast.CallExpr); ok {
			return keyOf(typeutil.Callee(s.info, call)) == keyOf(fn) && (i == 0 || !is[*ast.GoStmt](s.stack[i-1]))
		}
	}
	return false
}

func (s *scanner) variable(v *types.Var) {
	s.noteHeld(v.Type())
	if hasMethod(v.Type(), "Flush") {
		s.add(buffering, "")
	}
	if !v.IsField() || v.Pkg() == nil {
		return
	}
	switch path := v.Pkg().Path(); {
	case (path == "net" || path == "net/http") && strings.HasSuffix(v.Name(), "Timeout"):
		s.add(deadline, "")
	case path == "crypto/tls" && v.Name() == "InsecureSkipVerify":
		s.add(unverified, "")
	}
}

func (s *scanner) call(call *ast.CallExpr) {
	callee := typeutil.Callee(s.info, call)
	name := keyOf(callee)
	if builtin, ok := callee.(*types.Builtin); ok {
		s.builtin(builtin.Name(), call)
		return
	}
	if strings.HasPrefix(name, "(*sync.Map).Load") {
		s.noteKey(call.Args[0])
	}
	s.release(call, name)
	s.errorOf(call, callee)
	switch {
	case setsRuntime.MatchString(name):
		// These two only ask.
		if values := s.arguments(call); name+values != "runtime.GOMAXPROCS(0)" && values != "(-1)" || strings.HasSuffix(name, "GCPercent") {
			s.add(setting, strings.TrimPrefix(name, "runtime/")+values)
		}
	case name == "os.Setenv" && strings.HasPrefix(s.arguments(call), `("GO`):
		s.add(setting, name+s.arguments(call))
	case hashesSlowly.MatchString(name):
		s.add(cryptography, name[strings.LastIndex(name, "/")+1:]+s.arguments(call))
	case name == "(*sync.WaitGroup).Go":
		s.add(background, goroutine)
		s.noteStart()
	case name == "(*golang.org/x/sync/errgroup.Group).Go":
		s.noteStart()
	case name == "(*golang.org/x/sync/errgroup.Group).SetLimit", name == "golang.org/x/sync/semaphore.NewWeighted":
		s.add(throttle, s.constantsIn(call.Args[0]))
	case name == "(*sync.Cond).Wait":
		s.add(sleeping, "")
	case name == "time.Sleep":
		s.notePause(call)
	case name == "os.CreateTemp":
		s.add(fileMode, "0600")
	case name == "os.MkdirTemp":
		s.add(fileMode, "0700")
	}
	if callee == nil || s.funcs[name] != nil {
		return
	}
	for _, arg := range call.Args {
		s.argument(arg, name)
	}
}

func (s *scanner) builtin(name string, call *ast.CallExpr) {
	switch name {
	case "recover":
		s.add(recovery, "")
	case "make":
		s.noteSemaphore(call)
	case "min":
		for _, arg := range call.Args {
			s.noteBound(arg)
		}
	}
}

// argument looks at what is passed to a function that is not the user's.
func (s *scanner) argument(arg ast.Expr, callee string) {
	typed := s.info.Types[arg]
	if typed.Type == nil {
		return
	}
	switch name := types.Unalias(typed.Type).String(); {
	case name == "io/fs.FileMode" && typed.Value != nil:
		// Only a mode that keeps others out is a safeguard.
		if mode, _ := constant.Int64Val(typed.Value); mode != 0 && mode&0o077 == 0 {
			s.add(fileMode, fmt.Sprintf("%#o", mode))
		}
	case name == "context.Context":
		// The callee checks it, unless it is a fresh one or only gets wrapped or logged.
		if !is[*ast.CallExpr](arg) && !ignoresContext.MatchString(callee) {
			s.add(contextCheck, "")
		}
	case strings.HasPrefix(callee, "io.") || strings.HasPrefix(callee, "net/http.MaxBytes"):
		if basic, ok := typed.Type.Underlying().(*types.Basic); ok && basic.Kind() == types.Int64 {
			s.noteReadLimit(arg)
		}
	}
}

// arguments writes a call's constant arguments, and _ for each of the others: "(_, 12)".
func (s *scanner) arguments(call *ast.CallExpr) string {
	var values []string
	for _, arg := range call.Args {
		value := "_"
		if known := s.info.Types[arg].Value; known != nil {
			value = known.ExactString()
		}
		values = append(values, value)
	}
	return "(" + strings.Join(values, ", ") + ")"
}
