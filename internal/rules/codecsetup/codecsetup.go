// Package codecsetup is the cause codec-setup.
package codecsetup

import (
	"compress/flate"
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "codec-setup",
	Area:   "Work done again",
	Title:  "setting up a new compressor or decompressor on every call",
	Why:    "Each one allocates and clears its own window and tables: about 40 kB to read and up to 1 MB to write, however short the data.",
	Remedy: "Keep them in a sync.Pool, and Reset one for each stream.",
	Before: "zw := gzip.NewWriter(w)",
	After:  "zw := pooledGzipWriter(w) // Get, then Reset\ndefer pooledGzipWriters.Put(zw)",
	HoldsBack: []string{
		"A codec that is returned, stored or given to a goroutine gets no edit.",
		"One that is handed to unknown code is for review.",
		"Only gzip, zlib and flate without a dictionary get an edit. Other codecs and ciphers get advice.",
	},
}, find)

func find(p *rule.Pass) {
	for call := range analysis.InFuncs[*ast.CallExpr](p.Package) {
		name := p.Called(call)
		recycler, known := recyclers[name]
		other, advised := adviceFor(name)
		if !known && !advised {
			continue
		}
		if p.RunsOnce(call) || p.Pools(call) || keptAlready(p, call) {
			continue
		}
		if advised {
			other.Node, other.Costs = call, costs(p, call, name)
			p.Found(other)
			continue
		}
		var pool func(*rule.Draft, string) string
		if len(call.Args) == 2 {
			pool = func(d *rule.Draft, pools string) string { return poolOfLevel(p, d, call, pools) }
		}
		d := p.Recycle(call, recycler, pool)
		if len(call.Args) != p.Callee(call).Signature().Params().Len() {
			d.Refuse("the arguments are the results of another call")
		}
		p.Found(rule.Site{Node: call, Costs: costs(p, call, name), Fixes: []*rule.Draft{d}})
	}
}

// keptAlready reports whether the code keeps the codec in a package variable.
func keptAlready(p *rule.Pass, call *ast.CallExpr) bool {
	v := p.Target(call)
	return v != nil && analysis.Global(v)
}

func costs(p *rule.Pass, call *ast.CallExpr, name string) []rule.Cost {
	switch {
	case strings.HasPrefix(name, "encoding/gob."):
		return []rule.Cost{p.Cost(p.Rest(p.Line(call)), name, "encoding/gob.(*Encoder).sendActualType", "encoding/gob.(*Decoder).compileDec", "encoding/gob.(*Decoder).recvType")}
	case strings.HasPrefix(name, "image/png."):
		return []rule.Cost{p.Cost(call, "compress/flate.NewWriter")}
	case strings.HasPrefix(name, "compress/") && strings.Contains(name, "Writer"):
		// gzip and zlib build their compressor at the first write.
		return []rule.Cost{p.Cost(p.Rest(p.Line(call)), "compress/flate.NewWriter", name)}
	}
	return []rule.Cost{p.Cost(call, name)}
}

// poolOfLevel picks from an array of pools, since Reset keeps a writer's level.
func poolOfLevel(p *rule.Pass, d *rule.Draft, call *ast.CallExpr, pools string) string {
	level := call.Args[1]
	if n, known := p.KnownInt(level); known {
		if n < flate.HuffmanOnly || n > flate.BestCompression {
			d.Refuse("the level is invalid")
		}
	} else if check := p.ErrorCheck(call); check == nil || !p.Leaves(check.Body) {
		d.Refuse("the level may be invalid, and the error is not checked")
	}
	rest := p.Rest(p.Line(call))
	readsAlike := p.Loop(call) == nil && p.Pure(level) && p.Quiet(call.Args[0])
	steady := p.Unchanged(level, rest.From, rest.To) || readsAlike
	if after := p.After(call); !steady || len(after) == 0 || !p.VisibleAt(level, after[len(after)-1]) {
		d.Refuse("the level may change before the writer is given back")
	}
	return pools + "[" + p.Operand(level) + "-" + d.Qualify(p.Callee(call).Pkg().Path(), "HuffmanOnly") + "]"
}

// resettable lists the last elements of the paths of well-known codecs outside the standard library.
var resettable = []string{"zstd", "gzip", "pgzip", "zlib", "flate", "brotli", "snappy", "s2", "lz4", "xz"}

// adviceFor returns the words for set-up that has no edit.
func adviceFor(name string) (rule.Site, bool) {
	site := rule.Site{Withheld: "only gzip, zlib and flate without a dictionary have an edit"}
	switch name {
	case "compress/flate.NewWriterDict", "compress/flate.NewReaderDict", "compress/zlib.NewWriterLevelDict", "compress/zlib.NewReaderDict",
		"compress/lzw.NewWriter", "compress/lzw.NewReader":
		return site, true
	case "encoding/gob.NewEncoder", "encoding/gob.NewDecoder":
		site.Title = "setting up a new gob encoder or decoder on every call"
		site.Why = "Each one sends or compiles the description of every type again, which costs far more than a small value."
		site.Remedy = "Use one for the whole stream, or a format that carries no type descriptions."
		site.Withheld = "sharing one would change the bytes on the wire"
		return site, true
	case "image/png.Encode":
		site.Remedy = "Use a png.Encoder with a BufferPool, which keeps the compressor between images."
		return site, true
	case "crypto/aes.NewCipher", "crypto/cipher.NewGCM", "crypto/hmac.New":
		site.Title = "setting up a cipher on every call"
		site.Why = "Each call expands the key and allocates its state again."
		site.Remedy = "Build it once for each key. A cipher.Block or an AEAD can be shared; an HMAC can be pooled and Reset."
		site.Withheld = "the key is not shown to be the same on every call"
		return site, true
	}
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 || strings.HasPrefix(name, "compress/") {
		return site, false
	}
	pkg := path.Base(strings.TrimRight(name[:dot], "v0123456789"))
	isCodec := slices.Contains(resettable, pkg) || slices.Contains(resettable, path.Base(name[:dot]))
	return site, isCodec && (strings.HasPrefix(name[dot:], ".NewWriter") || strings.HasPrefix(name[dot:], ".NewReader"))
}
