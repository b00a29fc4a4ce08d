package analysis

// table is all that pitstop knows of how the standard library behaves. What it
// does not list may do anything. The rules themselves name only what they look for.
var table = []row{
	// What only computes.
	{is: Computes | OnlyReads, packages: `bytes strings strconv unicode unicode/utf8 unicode/utf16 math math/bits math/cmplx
		cmp slices maps sort errors regexp path html hash/crc32 hash/crc64 hash/adler32 hash/fnv crypto/md5 crypto/sha1
		crypto/sha256 crypto/sha512 crypto/subtle encoding/hex encoding/base32 encoding/base64 encoding/binary net/netip`},
	{is: Computes, packages: `math/big net/url image image/color container/list regexp/syntax crypto/aes`},
	{is: Computes | Wraps, packages: `io bufio fmt hash crypto/hmac crypto/cipher compress/... encoding/json encoding/csv
		encoding/xml encoding/pem text/template html/template text/tabwriter`},
	{isNot: Computes, members: `fmt. Print* Scan* io. Pipe io.PipeReader. * io.PipeWriter. * image. RegisterFormat Decode* errors. Is As* Unwrap
		text/template. ParseF* ParseGlob text/template.Template. ParseF* ParseGlob Execute*
		html/template. ParseF* ParseGlob html/template.Template. ParseF* ParseGlob Execute* math/big.Int. Rand`},
	{is: Computes | Unrepeatable, members: `maps. All Keys Values time. Now Since Until runtime. GOMAXPROCS NumCPU`},
	{is: Computes, members: `time. Date ParseDuration FixedZone time.Duration. * path/filepath. Base Clean Dir Ext Join Split ToSlash FromSlash Match
		net. ParseIP ParseCIDR IPv4 CIDRMask net.IP. String Equal To4 To16 net.IPNet. Contains embed.FS. ReadFile
		reflect.Value. Len NumField reflect.Type. NumField NumMethod
		time.Time. Format String Unix* Year* Month Day Weekday Hour Minute Second Nanosecond Before After Equal Compare Sub IsZero`},
	{is: Isolated, packages: `container/... crypto/pbkdf2 encoding/... errors hash/... image/... math/big`, members: `math/rand. New* Rand.* math/rand/v2. New* Rand.*`},
	{is: Synchronizes, packages: `sync/atomic`, members: `sync. Mutex.* RWMutex.* context. Context.Err`},
	{is: NeverPanics, members: `strconv. Itoa Quote strings. ToLower ToUpper Join ReplaceAll Count Trim TrimLeft TrimRight TrimSpace TrimPrefix TrimSuffix
		bytes. Count html. EscapeString time. Duration.String Time.String Month.String Weekday.String net. IP.String net/netip. Addr.String`},

	{is: NeverPanics, members: `strings. Clone Compare Contains ContainsAny ContainsRune Cut* EqualFold Fields FieldsSeq Has* Index IndexAny IndexByte IndexRune
		LastIndex LastIndexAny LastIndexByte Lines Replace Split* Title ToTitle unicode. Is?* ToLower ToUpper ToTitle unicode/utf8. Decode* RuneCount* RuneLen Valid*
		strconv. Atoi Parse* Unquote path. * path/filepath. Base Clean Dir Ext Join Split sort. Ints Strings slices. Sort Clone errors. New
		time. Parse ParseDuration net/url. Parse *Escape net/netip. Parse* net. ParseIP ParseCIDR reflect. StructTag.* StructField.IsExported`},
	// A type never changes. The local time zone is taken not to.
	{is: Computes, operands: []Usage{0, 0}, members: `reflect. TypeOf TypeFor PointerTo PtrTo VisibleFields Type.* StructTag.* StructField.IsExported Kind.String
		Value.Type Value.Kind time. Parse Unix* time.Time. UTC Add AddDate Truncate Round Date Clock Weekday ISOWeek`},
	{operands: []Usage{OutOfSight, 0}, members: `reflect.Value. FieldByIndex*`},

	// What becomes of the receiver, and of each argument.
	{operands: []Usage{0, Changed | Returned, 0}, members: `strconv. Append* unicode/utf8. EncodeRune AppendRune unicode/utf16. AppendRune fmt. Append*
		encoding/hex. Encode Decode Append* encoding/base64.Encoding. Encode Decode Append* encoding/base32.Encoding. Encode Decode Append*
		encoding/binary. Put* Append* Encode encoding/binary.ByteOrder. Put* encoding/binary.AppendByteOrder. Append*
		encoding/binary.littleEndian. Put* Append* encoding/binary.bigEndian. Put* Append* crypto/subtle. XORBytes
		sort. Ints Strings Float64s Slice SliceStable slices. Sort SortFunc SortStableFunc Reverse Compact* Delete* Grow maps. DeleteFunc
		regexp.Regexp. Expand* AppendText hash.Hash. Sum time.Time. Append* net/netip.Addr. Append* net/netip.AddrPort. Append* net/netip.Prefix. Append*
		bytes. NewBuffer fmt. Fprint* io. WriteString`},
	{operands: []Usage{Changed, Changed | OutOfSight}, members: `sort. Sort Stable sort.IntSlice. Sort Swap sort.StringSlice. Sort Swap sort.Float64Slice. Sort Swap
		slices. Insert Replace AppendSeq maps. Copy Insert crypto/subtle. ConstantTimeCopy errors. As Join
		regexp.Regexp. Longest UnmarshalText net/netip.Addr. Unmarshal* net/netip.AddrPort. Unmarshal* net/netip.Prefix. Unmarshal*`},
	{operands: []Usage{0, Changed | Returned}, members: `encoding/hex. NewEncoder NewDecoder Dumper encoding/base64. New* encoding/base32. New*
		bufio. NewReader* NewWriter* NewScanner io. LimitReader NopCloser encoding/json. NewEncoder NewDecoder encoding/csv. New*
		compress/gzip. New* compress/zlib. NewReader NewWriter NewWriterLevel compress/flate. NewReader NewWriter`},
	{operands: []Usage{Changed, Changed}, members: `io. ReadAll Copy CopyN encoding/binary. Read ReadUvarint ReadVarint io/ioutil. ReadAll
		bytes.Buffer. ReadFrom WriteTo bytes.Reader. Read* Seek Unread* WriteTo strings.Reader. Read* Seek Unread* Reset WriteTo
		io.Reader. Read bufio.Reader. Read ReadByte ReadRune ReadString ReadBytes Unread* Discard`},
	{operands: []Usage{Changed, Kept}, members: `bytes.Reader. Reset`},
	{operands: []Usage{0, Changed | PassedToIO}, members: `io. ReadFull ReadAtLeast CopyBuffer`},
	{operands: []Usage{0, Changed, 0}, members: `encoding/binary. Write strings.Replacer. WriteString regexp.Regexp. MatchReader FindReader*`},
	{operands: []Usage{0, 0, Changed}, members: `encoding/json. Unmarshal encoding/xml. Unmarshal regexp. MatchReader`},
	{operands: []Usage{0, 0, 0, Changed}, members: `encoding/binary. Decode`},
	{operands: []Usage{Changed, 0}, members: `bytes.Buffer. Write* Read* Unread* Reset Truncate Grow strings.Builder. Write* Reset Grow
		hash.Hash. Reset io.Writer. Write io.Closer. Close bufio.Writer. Write* Flush bufio.Scanner. Scan Text Err Split
		compress/gzip.Reader. Read Close Multistream compress/gzip.Writer. Write Flush Close compress/zlib.Writer. Write Flush Close
		compress/flate.Writer. Write Flush Close encoding/json.Encoder. Encode SetIndent SetEscapeHTML encoding/csv.Writer. Write* Flush Error
		encoding/csv.Reader. ReadAll`},
	{operands: []Usage{Changed | Returned, 0}, members: `bytes.Buffer. Next AvailableBuffer bufio.Scanner. Bytes bufio.Reader. Peek ReadSlice ReadLine`},
	{operands: []Usage{Changed, Changed}, members: `encoding/json.Decoder. Decode More`},
	{operands: []Usage{0, 0}, members: `hash/crc32. New hash/crc64. New bytes. Clone Join Repeat Replace* ToUpper ToLower
		fmt. Sprint* Print* Errorf encoding/json. Marshal MarshalIndent Valid os. WriteFile reflect. DeepEqual crypto/hmac. Equal
		encoding/hex. EncodeToString encoding/base64.Encoding. EncodeToString DecodeString hash.Hash. Size BlockSize hash.Hash32. Sum32 hash.Hash64. Sum64
		math/big.Int. Cmp* Sign BitLen Bit Int64 Uint64 Is* String Text net.IPNet. Contains String time.Location. String
		crypto/cipher.Block. BlockSize net/url.URL. String Hostname Port regexp.Regexp. String
		reflect.Value. Len NumField reflect.Type. NumField NumMethod
		time.Time. Format String Unix* Year* Month Day Weekday Hour Minute Second Nanosecond Before After Equal Compare Sub IsZero`},
	{operands: []Usage{0, Returned}, members: `regexp.Regexp. Find* Replace* Split Match* NumSubexp SubexpIndex LiteralPrefix
		text/template. Must html/template. Must time.Time. In time. ParseInLocation Date`},
	{operands: []Usage{0, Changed | PassedToIO, OutOfSight}, members: `text/template.Template. Execute ExecuteTemplate html/template.Template. Execute ExecuteTemplate`},
	{operands: []Usage{Returned, 0}, members: `text/template.Template. Lookup Name html/template.Template. Lookup Name`},
	{operands: []Usage{Changed | Returned, 0}, members: `text/template.Template. Funcs Parse Option Delims html/template.Template. Funcs Parse Option Delims`},
	{operands: []Usage{OutOfSight, Changed | OutOfSight, OutOfSight}, members: `container/heap. * image/draw. Draw* crypto/cipher. Block.Encrypt Block.Decrypt Stream.XORKeyStream`},
	{operands: []Usage{Returned, 0}, members: `image. *.*At *.Bounds *.PixOffset *.ColorModel image/color. *.Convert *.RGBA`},
	{relays: []string{"Read"}, members: `io. ReadFull ReadAtLeast CopyBuffer bytes. Buffer.ReadFrom`},
	{relays: []string{"Write"}, members: `io. Copy CopyBuffer bytes. Buffer.WriteTo Reader.WriteTo`},
	{relays: []string{"UnmarshalJSON", "UnmarshalText"}, members: `encoding/json. Unmarshal`},

	// What stays in the process. A test harness's standard streams are its own, and its exit is noticed.
	{is: InProcess, packages: `archive/... bufio bytes cmp compress/... container/... context crypto/... embed encoding/... errors expvar flag fmt
		go/ast go/constant go/doc/... go/format go/parser go/printer go/scanner go/token go/types go/version hash/... html/... image/... index/...
		internal/abi internal/asan internal/bytealg internal/byteorder internal/cpu internal/fmtsort internal/goarch internal/godebug internal/goos
		internal/itoa internal/msan internal/race internal/reflectlite internal/saferio internal/strconv internal/stringslite
		io io/fs iter log log/slog maps math/... mime/... net/http net/http/httptest net/mail net/netip net/textproto net/url path path/filepath reflect
		regexp/... runtime runtime/debug runtime/metrics slices sort strconv strings structs sync/... testing/fstest testing/iotest text/... time
		unicode/... unique unsafe weak vendor/golang.org/x/text/... vendor/golang.org/x/crypto/... vendor/golang.org/x/net/idna
		vendor/golang.org/x/net/http/httpguts`},
	{isNot: InProcess, is: Connects, members: `archive/zip. OpenReader crypto/tls. Dial* Dialer.* Listen Load* crypto/x509. SystemCertPool Certificate.Verify
		go/parser. ParseDir ParseFile ParseExprFrom html/template. ParseFiles ParseGlob Template.ParseFiles Template.ParseGlob
		text/template. ParseFiles ParseGlob Template.ParseFiles Template.ParseGlob mime. TypeByExtension ExtensionsByType AddExtensionType
		mime/multipart. Reader.ReadForm FileHeader.Open Form.RemoveAll net/http. Get Head Post PostForm Client Client.* Transport Transport.*
		Server Server.* DefaultClient DefaultTransport Dir Dir.* ListenAndServe* Serve ServeTLS ServeFile NewFileTransport
		net/http/httptest. New*Server Server Server.* net/textproto. Dial path/filepath. Walk WalkDir Glob EvalSymlinks runtime/debug. WriteHeapDump
		time. LoadLocation net. Dialer Resolver ListenConfig os. Process os/exec. Cmd net/http/httputil. ReverseProxy`},
	{is: InProcess, members: `os. Stdin Stdout Stderr File.Read File.Write File.WriteString Exit Args Getenv LookupEnv Expand ExpandEnv Getpid Getpagesize
		Err* Is[A-Z]* *Error.* io/ioutil. ReadAll NopCloser Discard syscall. Errno.*
		net. Parse* SplitHostPort JoinHostPort CIDRMask IPv[46]* IP.* IPMask.* IPNet.* *Addr.* *Error.* Err* *AddrFromAddrPort`},
	{is: Container, members: `sync. Map sync/atomic. Value Pointer reflect. Value container/list. List expvar. Map net/http. ServeMux`},

	// What waits, or ends the program.
	{is: MayBlock, packages: `os/... net net/http/... syscall log/... context database/... runtime testing golang.org/x/sync/... golang.org/x/time/...`,
		members: `time. Sleep io. Pipe* Pipe*.* fmt. Print* Fprint* Scan* Fscan* sync. WaitGroup.* Cond.*`},
	{isNot: MayBlock, members: `context. Context.Err`},
	{is: Sleeps, packages: `os/exec`, members: `time. Sleep`},
	{is: Exits, members: `os. Exit log. Fatal* Logger.Fatal*`},
	{is: SeesCallers, members: `runtime. Caller Callers Stack runtime/debug. Stack PrintStack log. Output Logger.Output testing. *.Helper`},

	// What differs between systems, and what an import does.
	{is: ByBuild, packages: `syscall/...`, members: `runtime. GOOS GOARCH Compiler os. PathSeparator PathListSeparator DevNull O_*
		path/filepath. Separator ListSeparator strconv. IntSize math/bits. UintSize math. MaxInt MinInt MaxUint unsafe. Sizeof Alignof Offsetof`},
	{is: Registers, packages: `crypto/... image/... expvar flag net/http/pprof testing time/tzdata`},
	{is: BesideFmt, packages: `bufio bytes sort strings`},
	{is: BesideFmt | UnderFmt, packages: `cmp errors io math slices strconv sync unicode unicode/utf8`},
	{is: UnderFmt, packages: `os runtime`},
}
