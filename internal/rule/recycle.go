package rule

import (
	"go/ast"
	"strings"
)

// A Recycler is a constructor of the standard library whose values have a Reset method.
type Recycler struct {
	Stem string // for names: "GzipWriter"
	// Source declares the function NAME, which stands for the constructor, and its pool NAMEs.
	Source string
}

// Recycle returns a fix that takes the value of call from a pool. pool turns the
// name of the pool's variable into the pool for this call.
func (p *Pass) Recycle(call *ast.CallExpr, r Recycler, pool func(d *Draft, name string) string) *Draft {
	d := p.Draft(call, "take it from a pool and Reset it, which makes it as good as new")
	v, stmt := p.Declares(call)
	// It may also be one of a group of declarations.
	if spec, ok := p.Parent(call).(*ast.ValueSpec); ok && len(spec.Values) == 1 && spec.Type == nil {
		v, stmt = p.Target(call), p.Line(call)
	}
	if v == nil {
		d.Refuse("the value is not given to a new variable of its own, so there is no telling when it is free again")
		return d
	}
	if p.Reassigned(v) {
		d.Refuse("%s is assigned again", v.Name())
	}
	lease := p.Lease(v, stmt)
	lease.Guard(d)
	p.GuardOrder(d, call)
	if check := p.ErrorCheck(call); check != nil {
		stmt = check
	}
	helper := d.Helper("pooled"+r.Stem, r.Source)
	d.Replace(call.Fun, helper)
	name := helper + "s"
	if other := p.Lookup(call.Pos(), name); other != nil && !strings.HasSuffix(other.Type().String(), "sync.Pool") {
		d.Refuse("the name %s is taken", name)
	}
	if pool != nil {
		name = pool(d, name)
	}
	lease.Return(d, stmt, d.Releaser(call)+"(&"+name+", "+v.Name()+")")
	return d
}

const releaseSource = `// NAME puts VAR in pool. It first lets go of the stream, which the pool must not keep alive.
func NAME(pool *@sync.Pool, VAR TYPE) {
	RESET
	pool.Put(VAR)
}`

// readerResets holds how each decompressor lets go of its stream. One that has a header does so only once it has read a good one.
var readerResets = map[string]struct{ typ, reset string }{
	"compress/gzip":  {"*@compress/gzip.Reader", `r.Reset(@strings.NewReader("\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x00")) // a bare header`},
	"compress/zlib":  {"@io.ReadCloser", `r.(@compress/zlib.Resetter).Reset(@strings.NewReader("\x78\x9c"), nil) // a bare header`},
	"compress/flate": {"@io.ReadCloser", `r.(@compress/flate.Resetter).Reset(@strings.NewReader(""), nil)`},
	"bufio":          {"*@bufio.Reader", "r.Reset(nil)"},
}

// Releaser returns the name of a helper that takes a pointer to a pool, and the
// reader or writer that a constructor of bufio or compress has made.
func (d *Draft) Releaser(constructor *ast.CallExpr) string {
	fn := d.p.Callee(constructor)
	kind, variable := "Writer", "w"
	typ, reset := "*@"+fn.Pkg().Path()+".Writer", "w.Reset(nil)"
	if strings.HasPrefix(fn.Name(), "NewReader") {
		known, ok := readerResets[fn.Pkg().Path()]
		if !ok {
			d.Refuse("it is not known how to make the reader let go of its stream")
		}
		kind, variable, typ, reset = "Reader", "r", known.typ, known.reset
	}
	if fn.Pkg().Name() != "bufio" {
		reset = "if " + variable + " == nil {\nreturn\n}\n" + reset // its constructor may have failed
	}
	source := strings.NewReplacer("VAR", variable, "TYPE", typ, "RESET", reset).Replace(releaseSource)
	return d.Helper("release"+Upper(fn.Pkg().Name())+kind, source)
}
