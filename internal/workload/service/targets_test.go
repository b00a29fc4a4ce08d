package service

import (
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/workload/program"
)

// planOf reads a file of requests for a server that is told {port}. A file order.json lies beside it.
func planOf(t *testing.T, text string) (*Plan, error) {
	dir := t.TempDir()
	os.WriteFile(filepath.Join(dir, "order.json"), []byte("{}"), 0o666)
	os.WriteFile(filepath.Join(dir, "r.txt"), []byte(text), 0o666)
	return newPlan("", Options{RequestsFile: filepath.Join(dir, "r.txt"), Dir: t.TempDir(), Program: &program.Spec{Args: []string{portMark}}})
}

func describeRequests(p *Plan) string {
	var lines []string
	for _, r := range p.requests {
		lines = append(lines, fmt.Sprint(r.method, " ", r.url, " ", r.header, " ", string(r.body)))
	}
	return strings.Join(lines, "\n")
}

func TestFormsOfRequests(t *testing.T) {
	const want = "GET http://127.0.0.1:0/a?x=1 map[] \nPOST http://127.0.0.1:0/b map[X-Key:[a: b]] {}\nGET http://127.0.0.1:0/c map[] "
	const plain = "GET http://127.0.0.1:{port}/a?x=1\n\nPOST http://127.0.0.1:{port}/b\nX-Key: a: b\n@order.json\n\nGET http://127.0.0.1:{port}/c\n"
	const objects = `{"method": "GET", "url": "/a?x=1"}
{"method": "POST", "url": "http://127.0.0.1:{port}/b", "header": {"x-key": ["a: b"]}, "body": "e30="}

{"method": "GET", "url": "/c"}`
	for name, text := range map[string]string{
		"plain":            plain,
		"from Windows":     "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"no blank lines":   "# all\nget\t/a?x=1\n# next\nPOST  /b \n  x-key : a: b\n@ order.json\nhttp://127.0.0.1:{port}/c",
		"JSON":             objects,
		"JSON with a mark": "\ufeff" + strings.ReplaceAll(objects, ", ", ",\r\n  "),
	} {
		p, err := planOf(t, text)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := describeRequests(p); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestBadRequests(t *testing.T) {
	for text, want := range map[string]string{
		"# none\n":                                                                    "r.txt holds no request",
		"Key: hunter2\n":                                                              "r.txt:1 is not a method and a URL",
		"GET /a\n\nGET /b\nhunter2\n":                                                 "r.txt:3 cannot be read: bad header",
		"GET /a hunter2\n":                                                            "r.txt:1 is not a method and a path",
		"GET /a\n{\"key\": \"hunter2\"}":                                              "r.txt:1 has a header that is not",
		"POST /a\n@hunter2\n":                                                         "cannot read the body of the request at r.txt:1",
		"POST /a\n@order.json\nA: b\n":                                                "r.txt:1 cannot be read",
		"GET ftp://ann:hunter2@localhost":                                             "only HTTP",
		"GET /a\nKey: " + strings.Repeat("hunter2", 10_000):                           "r.txt:2 is longer than",
		`[{"method": "GET", "url": "/hunter2"}]`:                                      "holds a JSON list",
		`{"method": "GET", "url": "/a"}` + "\n" + `{"url": "/hunter2"}`:               "r.txt:2 lacks its method",
		`{"method": "GET", "url": "/a", "headers": {"Key": ["hunter2"]}}`:             `unknown field "headers"`,
		`{"method": "PUT", "url": "/a", "body": "hunter2!"}`:                          "base64",
		`{"method": "GET", "url": "/a", "header": {"Key": ["a\r\nHunter: hunter2"]}}`: "has a header that is not",
	} {
		if _, err := planOf(t, text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestNoRequestIsLostAmongOtherLines(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		text, want := "", []string{}
		for i := range 1 + random.IntN(5) {
			want = append(want, fmt.Sprint("/", i))
			text += "GET " + want[i] + "\n"
			for range random.IntN(4) {
				text += []string{"\n", "# GET /no\n", "Referer: http://127.0.0.1/\n", " \t\r\n"}[random.IntN(4)]
			}
		}
		targets, err := parseTargets(text, "r.txt", []string{"."})
		if err != nil || !slices.EqualFunc(targets, want, func(t target, path string) bool { return t.URL == path }) {
			t.Fatalf("seed %d: %q gives %v, %v", seed, text, targets, err)
		}
	}
}

func FuzzTargets(f *testing.F) {
	f.Add("GET /a\nKey: value\n\nPOST http://127.0.0.1:{port}/b\n")
	f.Add(`{"method": "GET", "url": "/a"}`)
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "@") {
			t.Skip("it would read any file")
		}
		if targets, err := parseTargets(text, "r.txt", []string{"."}); err == nil && len(targets) == 0 {
			t.Error("there is neither a request nor an error")
		}
	})
}

func TestAFreePortGoesWhereverItIsMarked(t *testing.T) {
	p, err := planOf(t, "GET http://localhost:{port}/a?back={port}\nGET http://127.0.0.1:1/b\n")
	if err != nil {
		t.Fatal(err)
	}
	bound, err := p.withFreePort()
	want := fmt.Sprintf("GET http://localhost:%d/a?back=%[1]d map[] \nGET http://127.0.0.1:1/b map[] ", bound.port)
	if got := describeRequests(bound); err != nil || bound.port == 0 || got != want {
		t.Errorf("got %q, %v", got, err)
	}
	if got, want := bound.requests[0].name, "GET http://localhost:{port}/a?back=*** (r.txt:1)"; got != want {
		t.Errorf("it is shown as %q, want %q", got, want)
	}
}

func TestWhichAddressesAreThisMachine(t *testing.T) {
	own := []net.Addr{&net.IPNet{IP: net.IPv4(192, 0, 2, 17), Mask: net.CIDRMask(24, 32)}}
	for ip, want := range map[string]bool{"127.0.0.2": true, "::1": true, "0.0.0.0": true, "::ffff:192.0.2.17": true, "192.0.2.1": false} {
		if areLocal([]netip.Addr{netip.MustParseAddr(ip)}, own) != want {
			t.Errorf("%s: got %v", ip, !want)
		}
	}
}
