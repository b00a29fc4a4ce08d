package flow

import (
	"go/types"
	"strings"
)

// A standard says what is known of a package of the standard library.
type standard struct {
	// computes: its functions work only on what they are given, and give the
	// same answer for the same input, but for those in impure.
	computes bool
	// wraps: its values may hold a reader, a writer or a callback.
	wraps bool
	// reads: its functions neither change nor keep their arguments, but for
	// those in fates. Their results may refer to them.
	reads bool
}

var standards = func() map[string]standard {
	m := map[string]standard{}
	for path := range strings.FieldsSeq(`bytes strings strconv unicode unicode/utf8 unicode/utf16 math math/bits math/cmplx
		cmp slices maps sort errors regexp path html hash/crc32 hash/crc64 hash/adler32 hash/fnv crypto/md5 crypto/sha1
		crypto/sha256 crypto/sha512 crypto/subtle encoding/hex encoding/base32 encoding/base64 encoding/binary net/netip`) {
		m[path] = standard{computes: true, reads: true}
	}
	for path := range strings.FieldsSeq(`math/big net/url image image/color container/list regexp/syntax crypto/aes`) {
		m[path] = standard{computes: true}
	}
	for path := range strings.FieldsSeq(`io bufio fmt hash crypto/hmac crypto/cipher compress/gzip compress/zlib compress/flate
		compress/lzw compress/bzip2 encoding/json encoding/csv encoding/xml encoding/pem text/template html/template text/tabwriter`) {
		m[path] = standard{computes: true, wraps: true}
	}
	return m
}()

func standardOf(pkg *types.Package) standard {
	if pkg == nil {
		return standard{}
	}
	return standards[pkg.Path()]
}

// Name returns a function's name with its package path and, for a method, its
// type: "bytes.Split", "encoding/json.Encoder.Encode". It is "" for nil.
func Name(fn *types.Func) string {
	if fn == nil {
		return ""
	}
	if recv := fn.Signature().Recv(); recv != nil {
		return TypeName(recv.Type()) + "." + fn.Name()
	}
	return fn.Pkg().Path() + "." + fn.Name()
}

// TypeName returns the path and name of a named type, or of the one that t
// points to: "bytes.Buffer". It is "" for other types.
func TypeName(t types.Type) string {
	if ptr, ok := types.Unalias(t).(*types.Pointer); ok {
		t = ptr.Elem()
	}
	named, ok := types.Unalias(t).(*types.Named)
	switch {
	case !ok:
		return ""
	case named.Obj().Pkg() == nil:
		return named.Obj().Name()
	}
	return named.Obj().Pkg().Path() + "." + named.Obj().Name()
}

// A table maps names to values. A name that ends in * stands for all that start so.
type table[V any] map[string]V

// add gives the value to each word of names. A word that ends in a dot is the
// prefix of the words after it.
func (t table[V]) add(value V, names string) table[V] {
	prefix := ""
	for word := range strings.FieldsSeq(names) {
		if strings.HasSuffix(word, ".") {
			prefix = word
		} else {
			t[prefix+word] = value
		}
	}
	return t
}

func (t table[V]) lookup(name string) (V, bool) {
	value, ok := t[name]
	for end := len(name); !ok && end > strings.LastIndexByte(name, '.'); end-- {
		value, ok = t[name[:end]+"*"]
	}
	return value, ok
}

// impure lists the exceptions to standard.computes, both ways.
var impure = table[Effect]{}.
	add(Unknown, `fmt. Print* Scan* io. Pipe io.PipeReader. * io.PipeWriter. * image. RegisterFormat Decode* errors. Is As* Unwrap
		text/template. ParseF* ParseGlob text/template.Template. ParseF* ParseGlob Execute*
		html/template. ParseF* ParseGlob html/template.Template. ParseF* ParseGlob Execute* math/big.Int. Rand`).
	add(Varies, `maps. All Keys Values time. Now Since Until runtime. GOMAXPROCS NumCPU`).
	add(0, `time. Date ParseDuration FixedZone time.Duration. * path/filepath. Base Clean Dir Ext Join Split ToSlash FromSlash Match
		net. ParseIP ParseCIDR IPv4 CIDRMask net.IP. String Equal To4 To16 net.IPNet. Contains embed.FS. ReadFile
		reflect.Value. Len NumField reflect.Type. NumField NumMethod
		time.Time. Format String Unix* Year* Month Day Weekday Hour Minute Second Nanosecond Before After Equal Compare Sub IsZero`)

// A signature gives the fates of a function's receiver and of its arguments.
// The last one holds for any further arguments.
type signature struct {
	recv Fate
	args []Fate
}

func takes(recv Fate, args ...Fate) signature { return signature{recv, args} }

// fates lists the exceptions to standard.reads, both ways.
var fates = table[signature]{}.
	add(takes(0, Changed|Returned, 0), `strconv. Append* unicode/utf8. EncodeRune AppendRune unicode/utf16. AppendRune fmt. Append*
		encoding/hex. Encode Decode Append* encoding/base64.Encoding. Encode Decode Append* encoding/base32.Encoding. Encode Decode Append*
		encoding/binary. Put* Append* Encode encoding/binary.ByteOrder. Put* encoding/binary.AppendByteOrder. Append*
		encoding/binary.littleEndian. Put* Append* encoding/binary.bigEndian. Put* Append* crypto/subtle. XORBytes
		sort. Ints Strings Float64s Slice SliceStable slices. Sort SortFunc SortStableFunc Reverse Compact* Delete* Grow maps. DeleteFunc
		regexp.Regexp. Expand* AppendText hash.Hash. Sum time.Time. Append* net/netip.Addr. Append* net/netip.AddrPort. Append* net/netip.Prefix. Append*
		bytes. NewBuffer fmt. Fprint* io. WriteString`).
	add(takes(Changed, Changed|Lost), `sort. Sort Stable sort.IntSlice. Sort Swap sort.StringSlice. Sort Swap sort.Float64Slice. Sort Swap
		slices. Insert Replace AppendSeq maps. Copy Insert crypto/subtle. ConstantTimeCopy errors. As Join
		regexp.Regexp. Longest UnmarshalText net/netip.Addr. Unmarshal* net/netip.AddrPort. Unmarshal* net/netip.Prefix. Unmarshal*`).
	add(takes(0, Changed|Returned), `encoding/hex. NewEncoder NewDecoder Dumper encoding/base64. New* encoding/base32. New*
		bufio. NewReader* NewWriter* NewScanner io. LimitReader NopCloser encoding/json. NewEncoder NewDecoder encoding/csv. New*
		compress/gzip. New* compress/zlib. NewReader NewWriter NewWriterLevel compress/flate. NewReader NewWriter`).
	add(takes(Changed, Changed), `io. ReadAll Copy CopyN encoding/binary. Read ReadUvarint ReadVarint io/ioutil. ReadAll
		bytes.Buffer. ReadFrom WriteTo bytes.Reader. Read* Seek Unread* WriteTo strings.Reader. Read* Seek Unread* Reset WriteTo
		io.Reader. Read bufio.Reader. Read ReadByte ReadRune ReadString ReadBytes Unread* Discard`).
	add(takes(Changed, Kept), `bytes.Reader. Reset`).
	add(takes(0, Changed|Lent), `io. ReadFull ReadAtLeast CopyBuffer`).
	add(takes(0, Changed, 0), `encoding/binary. Write strings.Replacer. WriteString regexp.Regexp. MatchReader FindReader*`).
	add(takes(0, 0, Changed), `encoding/json. Unmarshal encoding/xml. Unmarshal regexp. MatchReader`).
	add(takes(0, 0, 0, Changed), `encoding/binary. Decode`).
	add(takes(Changed, 0), `bytes.Buffer. Write* Read* Unread* Reset Truncate Grow strings.Builder. Write* Reset Grow
		hash.Hash. Reset io.Writer. Write io.Closer. Close bufio.Writer. Write* Flush bufio.Scanner. Scan Text Err Split
		compress/gzip.Reader. Read Close Multistream compress/gzip.Writer. Write Flush Close compress/zlib.Writer. Write Flush Close
		compress/flate.Writer. Write Flush Close encoding/json.Encoder. Encode SetIndent SetEscapeHTML encoding/csv.Writer. Write* Flush Error
		encoding/csv.Reader. ReadAll`).
	add(takes(Changed|Returned, 0), `bytes.Buffer. Next AvailableBuffer bufio.Scanner. Bytes bufio.Reader. Peek ReadSlice ReadLine`).
	add(takes(Changed, Changed), `encoding/json.Decoder. Decode More`).
	add(takes(0, 0), `hash/crc32. New hash/crc64. New bytes. Clone Join Repeat Replace* ToUpper ToLower
		fmt. Sprint* Print* Errorf encoding/json. Marshal MarshalIndent Valid os. WriteFile reflect. DeepEqual crypto/hmac. Equal
		encoding/hex. EncodeToString encoding/base64.Encoding. EncodeToString DecodeString hash.Hash. Size BlockSize hash.Hash32. Sum32 hash.Hash64. Sum64
		math/big.Int. Cmp* Sign BitLen Bit Int64 Uint64 Is* String Text net.IPNet. Contains String time.Location. String
		crypto/cipher.Block. BlockSize net/url.URL. String Hostname Port regexp.Regexp. String
		reflect.Value. Len NumField reflect.Type. NumField NumMethod
		time.Time. Format String Unix* Year* Month Day Weekday Hour Minute Second Nanosecond Before After Equal Compare Sub IsZero`).
	add(takes(0, Returned), `regexp.Regexp. Find* Replace* Split Match* NumSubexp SubexpIndex LiteralPrefix
		text/template. Must html/template. Must time.Time. In time. ParseInLocation Date`).
	add(takes(0, Changed|Lent, Lost), `text/template.Template. Execute ExecuteTemplate html/template.Template. Execute ExecuteTemplate`).
	add(takes(Returned, 0), `text/template.Template. Lookup Name html/template.Template. Lookup Name`).
	add(takes(Changed|Returned, 0), `text/template.Template. Funcs Parse Option Delims html/template.Template. Funcs Parse Option Delims`)

// standardFate says what a function of the standard library does with its ith
// argument or its receiver, if that is known.
func standardFate(fn *types.Func, i int) (Fate, bool) {
	name := Name(fn)
	sig, listed := fates.lookup(name)
	switch {
	case name == "hash.Hash.Sum" && i == receiver:
		return 0, true
	case listed && i == receiver:
		return sig.recv, true
	case listed:
		return sig.args[min(i, len(sig.args)-1)], true
	}
	return Returned, standardOf(fn.Pkg()).reads
}

// plain reports whether every method that can be reached from a value of type
// t belongs to a package of the standard library that ok accepts.
func plain(t types.Type, ok func(standard) bool) bool {
	seen := map[types.Type]bool{}
	var walk func(types.Type) bool
	walk = func(t types.Type) bool {
		if t == nil || seen[t] {
			return t != nil
		}
		seen[t] = true
		if named, isNamed := types.Unalias(t).(*types.Named); isNamed && !types.IsInterface(t) {
			if std := standardOf(named.Obj().Pkg()); std.computes {
				return ok(std)
			}
			if named.NumMethods() > 0 {
				return TypeName(t) == "time.Duration"
			}
		}
		switch u := t.Underlying().(type) {
		case *types.Basic:
			return true
		case *types.Map:
			return walk(u.Key()) && walk(u.Elem())
		case *types.Chan:
			return false
		case interface{ Elem() types.Type }:
			return walk(u.Elem())
		case *types.Struct:
			for field := range u.Fields() {
				if !walk(field.Type()) {
					return false
				}
			}
			return true
		}
		return false
	}
	return walk(t)
}
