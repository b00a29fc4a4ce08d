// Package tinygoroutines is the cause tiny-goroutines.
package tinygoroutines

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "tiny-goroutines",
	Area:   "Scheduling",
	Title:  "starting a goroutine for each tiny piece of work",
	Why:    "Starting, scheduling and ending a goroutine takes about a microsecond, which is more than the work that it is given.",
	Remedy: "Give each goroutine a batch of items, a few batches for each processor. If there is little work in all, do it in the loop.",
	Before: "for i := range items {\n\twg.Go(func() { out[i] = score(items[i]) })\n}\nwg.Wait()",
	After: "batch := 1 + len(items)/(16*runtime.GOMAXPROCS(0))\nfor from := 0; from < len(items); from += batch {\n\twg.Go(func() {\n" +
		"\t\tfor i := from; i < min(from+batch, len(items)); i++ {\n\t\t\tout[i] = score(items[i])\n\t\t}\n\t})\n}\nwg.Wait()",
	HoldsBack: []string{
		"A server's goroutine for each connection or request is no match: they come one at a time.",
		"Goroutines that do I/O, sleep, or use channels get no edit, as one may wait for another.",
		"Nor do those that the function does not wait for, with a WaitGroup, an errgroup or by taking one result from each.",
		"One that computes, and then sends its result on a channel with room for it, is called on the spot, unless a select may give up on it.",
		"A semaphore or a limit that only holds their number down stays around each batch, and goes where the work is done in the loop.",
		"Goroutines that use a mutex, atomic operations or code out of sight are for review.",
		"Doing the work in the loop is for review: a panic then reaches the caller, where it used to end the program.",
	},
}, find)

// A spawn is a statement in a loop that starts a goroutine.
type spawn struct {
	*rule.Pass
	stmt ast.Stmt
	call *ast.CallExpr // of a go statement
	fn   ast.Node      // the literal or the declaration that the goroutine runs, if known

	errs  *errGroup  // set where the group is an errgroup
	sem   *semaphore // or nil
	group *types.Var // the WaitGroup or errgroup
	add   ast.Stmt   // its Add
	done  ast.Stmt   // its Done, in fn
	wait  ast.Stmt   // its Wait
	send  *ast.SendStmt
}

func find(p *rule.Pass) {
	for call := range analysis.InFuncs[*ast.CallExpr](p.Package) {
		s := spawnOf(p, p.Parent(call))
		if s == nil || p.Loop(call) == nil || s.isWorker() || s.serves() {
			continue
		}
		withheld := s.examine()
		site := rule.Site{Node: s.stmt, Costs: s.costs(), Withheld: withheld, Doubtful: true}
		if withheld == "" {
			site.Fixes = []*rule.Draft{s.batch(), s.inline()}
		}
		if !slices.ContainsFunc(site.Fixes, func(d *rule.Draft) bool { return d != nil && !d.Refused() }) {
			site.Fixes = append(site.Fixes, s.direct())
		}
		p.Found(site)
	}
}

func spawnOf(p *rule.Pass, n ast.Node) *spawn {
	s := &spawn{Pass: p}
	var fun ast.Expr
	switch stmt := n.(type) {
	case *ast.GoStmt:
		s.stmt, s.call, fun = stmt, stmt.Call, stmt.Call.Fun
	case *ast.ExprStmt:
		call, name := p.Call(stmt.X)
		if name != "sync.WaitGroup.Go" && !strings.HasSuffix(name, "errgroup.Group.Go") {
			return nil
		}
		s.stmt, fun, s.group = stmt, call.Args[0], p.Var(analysis.Operand(call, analysis.Receiver))
		if name != "sync.WaitGroup.Go" {
			s.errs = &errGroup{}
		}
	default:
		return nil
	}
	if lit, ok := p.Source(fun).(*ast.FuncLit); ok {
		s.fn = lit
	} else if decl := p.Decl(p.Callee(&ast.CallExpr{Fun: fun})); decl != nil {
		s.fn = decl
	}
	return s
}

// isWorker reports whether the goroutine serves a queue, or is one of a batch already.
func (s *spawn) isWorker() bool {
	if s.fn == nil {
		return false
	}
	return slices.ContainsFunc(analysis.Body(s.fn).List, func(stmt ast.Stmt) bool {
		if loop, ok := stmt.(*ast.RangeStmt); ok {
			return analysis.Is[*types.Chan](s.Under(loop.X))
		}
		loop, ok := stmt.(*ast.ForStmt)
		return ok && loop.Cond == nil && analysis.Has[*ast.SelectStmt](loop)
	})
}

// serves reports whether the loop takes connections or requests from the network
// as they come, so that there is never a batch of them to hand out.
func (s *spawn) serves() bool {
	loop, ok := s.Loop(s.stmt).(*ast.ForStmt)
	return ok && loop.Post == nil && analysis.Any(loop, func(call *ast.CallExpr) bool {
		fn := s.Callee(call)
		if fn == nil || analysis.Within(call, s.stmt) {
			return false
		}
		return strings.HasPrefix(fn.Name(), "Accept") && fn.Signature().Recv() != nil ||
			slices.ContainsFunc(append([]ast.Expr{analysis.Operand(call, analysis.Receiver)}, call.Args...), s.isSocket)
	})
}

// isSocket reports whether e is a connection or a listener.
func (s *spawn) isSocket(e ast.Expr) bool {
	has := func(method string) bool { return s.TypeOf(e) != nil && analysis.HasMethod(s.TypeOf(e), method) }
	return has("LocalAddr") || has("Accept") && has("Addr")
}

// costs selects what starting and ending the goroutines costs, and none of their work.
func (s *spawn) costs() []rule.Cost {
	head := s.Cost(s.stmt, "runtime.newproc", "runtime.newobject", "sync.(*WaitGroup).Go", "golang.org/x/sync/errgroup.(*Group).Go")
	head.To = head.From
	if s.call == nil {
		// The goroutine's own frames are below Go.func1.
		head.Except = []string{"sync.(*WaitGroup).Go.func", "golang.org/x/sync/errgroup.(*Group).Go.func"}
	}
	costs := []rule.Cost{head, s.Cost(s.Loop(s.stmt), "sync.(*WaitGroup).Add", "sync.(*WaitGroup).Done")}
	if s.fn != nil {
		costs = append(costs, s.Cost(s.fn, "sync.(*WaitGroup).Done"))
	}
	if s.sem != nil {
		costs = append(costs, s.Cost(s.sem.acquire), s.Cost(s.sem.release))
	}
	return costs
}

// body returns the goroutine's statements, without those that only wait for its turn or report its end.
func (s *spawn) body() []ast.Stmt {
	return slices.DeleteFunc(slices.Clone(analysis.Body(s.fn).List), func(stmt ast.Stmt) bool { return !s.isWork(stmt) })
}

func (s *spawn) isWork(stmt ast.Stmt) bool {
	if s.sem == nil {
		return stmt != s.done
	}
	return stmt != s.done && stmt != s.sem.acquire && stmt != s.sem.release
}

// work returns what the goroutine runs, besides reporting its end and its result.
func (s *spawn) work() (code []ast.Node) {
	for _, stmt := range s.body() {
		if s.send != nil && stmt == ast.Stmt(s.send) {
			code = append(code, s.send.Value)
		} else if clauses, ok := s.pollsContext(stmt); ok {
			for _, inner := range clauses {
				code = append(code, inner)
			}
		} else {
			code = append(code, stmt)
		}
	}
	return code
}

func (s *spawn) effects() (effects analysis.Effect) {
	for _, n := range s.work() {
		effects |= s.Effects(n)
	}
	return effects
}

// reviewLocks lowers the grade if one goroutine could be waiting for another.
func (s *spawn) reviewLocks(d *rule.Draft) {
	if s.effects()&analysis.Unknown != 0 {
		d.Review("the goroutines call code out of sight; check that it only computes, and waits for nothing")
	}
	if s.effects()&analysis.Locks != 0 {
		d.Prove("the goroutines use a mutex or atomic operations; check that none waits for a later one, or for the loop that starts them")
	}
}
