package service

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/sys/textfile"
	"github.com/pitstop/pitstop/internal/workload/answers"
)

// A bodyKeeper turns replies into answers that can be compared from run to run.
type bodyKeeper struct {
	// limit is how much of a body is kept. A digest stands for the rest.
	limit int
	// port is ":" and the number that {port} stands for in this run; "" if there is none.
	port string
}

func (p *Plan) newBodyKeeper() *bodyKeeper {
	const inAll, least, most = 64 << 20, 4 << 10, 4 << 20
	const answersEach = answers.MostUnderLoad + 3
	k := &bodyKeeper{limit: min(max(inAll/(answersEach*len(p.requests)), least), most)}
	if p.port != 0 {
		k.port = ":" + strconv.Itoa(p.port)
	}
	return k
}

// A keptBody is a writer that keeps the head of a body, and a digest of the rest.
type keptBody struct {
	limit int
	head  []byte
	rest  hash.Hash // nil while all fits in head
}

func (k *bodyKeeper) newBody() *keptBody { return &keptBody{limit: k.limit} }

func (b *keptBody) Write(data []byte) (int, error) {
	n := min(len(data), b.limit-len(b.head))
	b.head = append(b.head, data[:n]...)
	if n < len(data) {
		if b.rest == nil {
			b.rest = sha256.New()
		}
		b.rest.Write(data[n:])
	}
	return len(data), nil
}

func (k *bodyKeeper) answer(got reply, body *keptBody) answers.Answer {
	// Packed, one date would make all the bytes after it vary.
	if got.Header.Get("Content-Encoding") == "gzip" {
		body = k.unpack(body)
	}
	a := answers.New(got.outcome, got.Response, body.head)
	if k.port != "" {
		a.Body = bytes.ReplaceAll(a.Body, []byte(k.port), []byte(":"+portMark))
		for name, value := range a.Header {
			a.Header[name] = strings.ReplaceAll(value, k.port, ":"+portMark)
		}
	}
	if body.rest != nil {
		a.Body = fmt.Appendf(a.Body, "\nthe rest has the digest %x", body.rest.Sum(nil))
	}
	return a
}

// unpack returns the body as it is if it is damaged, or was not kept whole.
func (k *bodyKeeper) unpack(packed *keptBody) *keptBody {
	body := k.newBody()
	reader, err := gzip.NewReader(bytes.NewReader(packed.head))
	if err == nil {
		_, err = io.Copy(body, io.LimitReader(reader, textfile.MaxUnpacked))
	}
	if err != nil {
		return packed
	}
	return body
}
