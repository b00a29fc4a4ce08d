package codecsetup

import (
	"strings"

	"github.com/pitstop/pitstop/internal/rule"
)

const writer = `var NAMEs @sync.Pool

// NAME is PKG.NewWriter, but takes a Writer from NAMEs if there is one.
func NAME(w @io.Writer) *@compress/PKG.Writer {
	zw, _ := NAMEs.Get().(*@compress/PKG.Writer)
	if zw == nil {
		return @compress/PKG.NewWriter(w)
	}
	zw.Reset(w)
	return zw
}`

const levelWriter = `// NAMEs has a pool for each level, from HuffmanOnly up.
var NAMEs [@compress/PKG.BestCompression - @compress/PKG.HuffmanOnly + 1]@sync.Pool

// NAME is PKG.NEW, but takes a Writer from NAMEs if there is one.
func NAME(w @io.Writer, level @.int) (*@compress/PKG.Writer, @.error) {
	if i := level - @compress/PKG.HuffmanOnly; 0 <= i && i < @.len(NAMEs) {
		if zw, _ := NAMEs[i].Get().(*@compress/PKG.Writer); zw != nil {
			zw.Reset(w)
			return zw, nil
		}
	}
	return @compress/PKG.NEW(w, level)
}`

const gzipReader = `var NAMEs @sync.Pool

// NAME is gzip.NewReader, but takes a Reader from NAMEs if there is one.
func NAME(r @io.Reader) (*@compress/gzip.Reader, @.error) {
	zr, _ := NAMEs.Get().(*@compress/gzip.Reader)
	if zr == nil {
		return @compress/gzip.NewReader(r)
	}
	if err := zr.Reset(r); err != nil {
		return nil, err
	}
	return zr, nil
}`

const zlibReader = `var NAMEs @sync.Pool

// NAME is zlib.NewReader, but takes a reader from NAMEs if there is one.
func NAME(r @io.Reader) (@io.ReadCloser, @.error) {
	zr, _ := NAMEs.Get().(@io.ReadCloser)
	if zr == nil {
		return @compress/zlib.NewReader(r)
	}
	if err := zr.(@compress/zlib.Resetter).Reset(r, nil); err != nil {
		return nil, err
	}
	return zr, nil
}`

const flateReader = `var NAMEs @sync.Pool

// NAME is flate.NewReader, but takes a reader from NAMEs if there is one.
func NAME(r @io.Reader) @io.ReadCloser {
	zr, _ := NAMEs.Get().(@io.ReadCloser)
	if zr == nil || zr.(@compress/flate.Resetter).Reset(r, nil) != nil {
		return @compress/flate.NewReader(r)
	}
	return zr
}`

// recyclers holds the constructors that have an edit.
var recyclers = map[string]rule.Recycler{
	"compress/gzip.NewWriter":      {Stem: "GzipWriter", Source: fill(writer, "gzip", "")},
	"compress/zlib.NewWriter":      {Stem: "ZlibWriter", Source: fill(writer, "zlib", "")},
	"compress/gzip.NewWriterLevel": {Stem: "GzipLevelWriter", Source: fill(levelWriter, "gzip", "NewWriterLevel")},
	"compress/zlib.NewWriterLevel": {Stem: "ZlibLevelWriter", Source: fill(levelWriter, "zlib", "NewWriterLevel")},
	"compress/flate.NewWriter":     {Stem: "FlateWriter", Source: fill(levelWriter, "flate", "NewWriter")},
	"compress/gzip.NewReader":      {Stem: "GzipReader", Source: gzipReader},
	"compress/zlib.NewReader":      {Stem: "ZlibReader", Source: zlibReader},
	"compress/flate.NewReader":     {Stem: "FlateReader", Source: flateReader},
}

func fill(source, pkg, constructor string) string {
	return strings.NewReplacer("PKG", pkg, "NEW", constructor).Replace(source)
}
