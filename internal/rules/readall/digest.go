package readall

import (
	"go/ast"
	"go/types"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// hashes maps each function that sums a whole slice to its package's function that starts the same sum.
var hashes = map[string]string{
	"crypto/md5.Sum": "New", "crypto/sha1.Sum": "New", "crypto/sha256.Sum256": "New", "crypto/sha256.Sum224": "New224",
	"crypto/sha512.Sum512": "New", "crypto/sha512.Sum384": "New384", "crypto/sha512.Sum512_256": "New512_256",
	"hash/crc32.ChecksumIEEE": "NewIEEE", "hash/crc32.Checksum": "New", "hash/crc64.Checksum": "New", "hash/adler32.Checksum": "New",
}

// digestOf returns the call that sums a use of the bytes, or nil.
func (r *reading) digestOf(use ast.Expr) *ast.CallExpr {
	if call, name := r.Call(r.Parent(use)); hashes[name] != "" {
		return call
	}
	return nil
}

// digest streams the input into hashes, or into nothing, where it was read.
func (r *reading) digest() *rule.Draft {
	line := r.Line(r.stmt)
	d := r.Draft(line, "stream the input, which is only summed or measured; errors surface where they did")
	var sinks []string
	for _, use := range r.uses {
		sum := r.digestOf(use)
		d.NeedResult(sum)
		fn, name, table := r.Callee(sum), r.LocalName(line, "h", "hasher"), ""
		if len(sum.Args) == 2 {
			if table = r.Text(sum.Args[1]); !r.Constant(sum.Args[1]) || !r.VisibleAt(sum.Args[1], line) {
				d.Refuse("the table is not known where the input is read")
			}
		}
		d.AddAbove(line, name+" := "+d.Qualify(fn.Pkg().Path(), hashes[analysis.Name(fn)])+"("+table+")")
		if array, ok := r.Under(sum).(*types.Array); ok {
			d.NeedGo("go1.20")
			former := d.Move(sum)
			d.Replace(sum, d.Type(array)+"("+name+".Sum("+d.Builtin("nil")+"))")
			d.Move(former)
		} else {
			d.Replace(sum, name+".Sum"+strconv.FormatInt(8*r.SizeOf(r.Under(sum)), 10)+"()")
		}
		sinks = append(sinks, name)
	}
	to := strings.Join(sinks, ", ")
	switch {
	case len(sinks) == 0:
		d.NeedGo("go1.16")
		to = d.Qualify("io", "Discard")
	case len(sinks) > 1:
		to = d.Qualify("io", "MultiWriter") + "(" + to + ")"
	}
	d.Replace(r.stmt, r.restate(r.size(d, line), r.copying(d, to, true)))
	return d
}

const countByte = `// NAME returns how often c occurs in what r holds.
func NAME(r @io.Reader, c @.byte) (count @.int, err @.error) {
	buf := @.make([]@.byte, 16<<10)
	for err == nil {
		var n @.int
		n, err = r.Read(buf)
		count += @bytes.Count(buf[:n], []@.byte{c})
	}
	if err == @io.EOF {
		err = nil
	}
	return count, err
}`

// countedByte returns c as a literal if the only use is bytes.Count(data, c) for one ASCII byte.
func (r *reading) countedByte() string {
	call, name := r.Call(r.Parent(r.uses[0]))
	counts := name == "bytes.Count" || name == "strings.Count"
	if !counts || len(r.lengths) > 0 || r.isFile {
		return ""
	}
	sep := call.Args[1]
	if lit, ok := sep.(*ast.CompositeLit); ok && len(lit.Elts) == 1 && analysis.Is[*ast.BasicLit](lit.Elts[0]) {
		return r.Text(lit.Elts[0])
	}
	if from := r.Converted(sep); from != nil {
		sep = from
	}
	if text, _ := r.StringValue(sep); len(text) == 1 && text[0] < 0x80 {
		return strconv.QuoteRune(rune(text[0]))
	}
	return ""
}

func (r *reading) count() *rule.Draft {
	d := r.Draft(r.stmt, "count as the input streams by; errors surface where they did")
	name := r.LocalName(r.Line(r.stmt), "count", "matches")
	d.Replace(r.stmt, r.restate(name, d.Helper("countByte", countByte)+"("+r.Text(r.call.Args[0])+", "+r.countedByte()+")"))
	d.NeedResult(r.Parent(r.uses[0]))
	d.Replace(r.Parent(r.uses[0]), name)
	return d
}
