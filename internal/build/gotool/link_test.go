package gotool

import (
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
)

func TestFindLink(t *testing.T) {
	work := filepath.Join(t.TempDir(), "a b")
	start := "WORK=" + work + "\r\ncat >$WORK/b001/importcfg.link << 'EOF' # internal\nEOF\n"
	got := FindLink(start + `GOROOT='/o p' "/o p/link" -o "$WORK/x" -importcfg "$WORK/importcfg.link" -X "a=\"b\" c" -X=k='v' main.a` + "\r\nmv $WORK/x y\n")
	want := &Link{Env: []string{"GOROOT=/o p"}, Args: []string{"/o p/link", "-o", work + "/x", "-importcfg", work + "/importcfg.link", "-X", `a="b" c`, "-X=k='v'", "main.a"}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for _, unreadable := range []string{
		"",
		start,
		"link -o x -importcfg importcfg.link\n",
		start + `GOROOT="/it's here" link -o x -importcfg importcfg.link`,
		start + `GOROOT='/open link -o x -importcfg importcfg.link`,
		start + `link -importcfg importcfg.link -o`,
	} {
		if link := FindLink(unreadable); link != nil {
			t.Errorf("%q gave %q", unreadable, link)
		}
	}
}

func TestFindLinkReadsWhatGoQuotes(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune(`ab é"\'=();-`+"\t")
	for range 500 {
		args := []string{"link", "-o", "x", "-importcfg", "importcfg.link"}
		line := strings.Join(args, " ")
		for range random.IntN(4) {
			arg := "-"
			for range random.IntN(6) {
				arg += string(alphabet[random.IntN(len(alphabet))])
			}
			args = append(args, arg)
			if quoted := strconv.Quote(arg); strings.ContainsAny(arg, " ()>;") || len(quoted) > len(arg)+2 {
				arg = quoted
			}
			line += " " + arg
		}
		if link := FindLink("WORK=" + t.TempDir() + "\n" + line); link == nil || !reflect.DeepEqual(link.Args, args) {
			t.Fatalf("%s gave %q", line, link)
		}
	}
}

func FuzzFindLink(f *testing.F) {
	f.Add("WORK=/w\nA='b c' link -o \"$WORK/x y\" -importcfg $WORK/importcfg.link -randlayout=1 a\n")
	f.Fuzz(func(t *testing.T, output string) {
		if link := FindLink(output); link != nil && len(link.To("out", "-randlayout=1", "-randlayout=2")) != len(link.Args) {
			t.Errorf("%q lost arguments", link)
		}
	})
}
