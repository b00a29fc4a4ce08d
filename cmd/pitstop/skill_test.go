package main

import (
	"regexp"
	"testing"

	"github.com/pitstop/pitstop/skills"
)

// TestSkill runs the commands of SKILL.md, as an agent would whose first edit is wrong.
func TestSkill(t *testing.T) {
	t.Parallel()
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)\n```").FindAllStringSubmatch(skills.Pitstop, -1)
	if len(blocks) != 3 {
		t.Fatalf("the skill has %d commands, and this test knows 3", len(blocks))
	}
	diagnose, prove, show := blocks[0][1], blocks[1][1], blocks[2][1]
	runScript(t, `
exec pitstop skill
stdout '\A---\nname: pitstop\ndescription: .{1,999}\n---\n'
module codes m
cd m
exec git init -q
exec git add -A
exec git commit -qm start

exec `+diagnose+`
json findings.0.cause regexp-compile

cp ../wrong.go codes.go
status 1 `+prove+`
json verdict refused
json gates.status=failed.witness '.*func Test.*'
json next '`+prove+`'
exec `+show+`
stdout 'func Test'

exec git checkout -q codes.go
exec git apply fast.patch
exec `+prove+`
json verdict better

-- wrong.go --
package codes

import "regexp"

var code = regexp.MustCompile("^(AB|CD|EF)[0-9]{2,40}")

func Valid(s string) bool { return code.MatchString(s) }
`)
}
