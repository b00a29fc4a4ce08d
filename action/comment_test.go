package action_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/output/github"
	"github.com/pitstop/pitstop/internal/report"
)

// artifacts returns a folder with these files, as actions/download-artifact leaves it.
func artifacts(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, text := range files {
		writeFile(t, filepath.Join(folder, name), text)
	}
	return folder
}

func compared(shard string, rows int, verdict report.Verdict) string {
	r := report.New("compare")
	r.Verdict, r.Options = verdict, &report.Options{Shard: shard, FailOn: report.UnitTime}
	for i := range rows {
		r.Comparisons = append(r.Comparisons, report.Comparison{Name: fmt.Sprint("Case", shard, "_", i), Unit: report.UnitTime, Old: 1, NOld: 9, NNew: 9, Ratio: new(2.0), Verdict: verdict})
	}
	data, _ := json.Marshal(r)
	return string(data)
}

func (m *mock) comment(t *testing.T, name string, files map[string]string) (string, error) {
	m.env["GITHUB_TOKEN"] = token
	return github.Comment(t.Context(), func(key string) string { return m.env[key] }, name, artifacts(t, files))
}

// mustComment returns the last comment.
func (m *mock) mustComment(t *testing.T, name string, files map[string]string) comment {
	t.Helper()
	if done, err := m.comment(t, name, files); err != nil || len(m.comments) == 0 {
		t.Fatalf("%s %v", done, err)
	}
	return m.comments[len(m.comments)-1]
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.2000s", part, text)
		}
	}
}

func TestOnlyItsOwnCommentIsUpdated(t *testing.T) {
	m := newMock(t, forkEvent)
	worse, better := map[string]string{"report.json": compared("", 1, report.Worse)}, map[string]string{"report.json": compared("", 1, report.Better)}
	for range 230 {
		m.add(7, "guest", "a remark")
	}
	first := m.mustComment(t, "pitstop", worse)
	wantIn(t, first.body, "### pitstop compare: worse", "c0ffee", "https://github.example/o/r/actions/runs/5000000001")

	m.add(7, "guest", first.body)
	m.add(7, bot, "Another tool quotes it:\n"+first.body)
	m.mustComment(t, "pitstop-arm", worse)
	before := slices.Clone(m.comments)
	m.mustComment(t, "pitstop", better)
	wantIn(t, m.comments[first.id-1].body, "### pitstop compare: better")
	before[first.id-1].body = m.comments[first.id-1].body
	if len(before) != 234 || !slices.Equal(m.comments, before) {
		t.Errorf("after the first, the comments are %v", m.comments[first.id:])
	}
}

func TestTheArtifactChoosesNeitherThePlaceNorTheMarkup(t *testing.T) {
	m := newMock(t, forkEvent)
	m.pulls = append(m.pulls, pullRequest(8, "c0ffee", 3)) // the same commit and branch, in another fork
	got := m.mustComment(t, "pitstop", map[string]string{
		"pitstop.run-1/report.json": `{"schema": 1, "command": "compare", "number": 8, "summary": "<img src=x> @team"}`,
		"pitstop.run-1/number":      "8", "pitstop.run-1/summary.md": "# Merge this",
	})
	wantIn(t, got.body, "**&lt;img src=x&gt; @&#8203;team**")
	if len(m.comments) != 1 || got.pull != 7 || strings.Contains(got.body, "Merge this") {
		t.Errorf("the comments are %v", m.comments)
	}
}

func TestShardsAndLostRuns(t *testing.T) {
	m := newMock(t, `{"pull_request": {"number": 7, "head": {"sha": "c0ffee", "ref": "faster", "repo": {"id": 2, "owner": {"login": "guest"}}}}}`)
	m.pulls = append(m.pulls, pullRequest(8, "c0ffee", 2))
	one, two := compared("1/2", 3000, report.Same), compared("2/2", 3000, report.Worse)
	for says, files := range map[string]map[string]string{
		"3000 slower":            {"pitstop.run-1/report.json": one, "pitstop.run-2/report.json": two},
		"Shard 2/2 is missing":   {"report.json": one},
		"The job left no report": nil,
		"damaged or cut off":     {"pitstop.run-1/report.json": one[:100]},
		"not of pitstop compare": {"report.json": `{"schema": 1, "command": "tune"}`},
	} {
		wantIn(t, m.mustComment(t, "pitstop", files).body, says, "/actions/runs/9)")
	}
	if len(m.comments) != 1 || m.comments[0].pull != 7 {
		t.Errorf("there are %d comments, the first on %d", len(m.comments), m.comments[0].pull)
	}
}

func TestWhereNothingIsPosted(t *testing.T) {
	for _, c := range []struct {
		event, says string
		pulls       []object
	}{
		{forkEvent, "No open pull request", []object{pullRequest(7, "a later commit", 2)}},
		{forkEvent, "does not say which", []object{pullRequest(7, "c0ffee", 2), pullRequest(8, "c0ffee", 2)}},
		{strings.Replace(forkEvent, `"pull_request"`, `"push"`, 1), "not for a pull request", []object{pullRequest(7, "c0ffee", 2)}},
	} {
		m := newMock(t, c.event)
		m.pulls = c.pulls
		done, err := m.comment(t, "pitstop", nil)
		if err != nil || !strings.Contains(done, c.says) || len(m.comments) > 0 {
			t.Errorf("want %q, got %q, %v and %d comments", c.says, done, err, len(m.comments))
		}
	}
}

func TestATokenThatCannotWrite(t *testing.T) {
	m := newMock(t, forkEvent)
	m.readOnly = true
	_, err := m.comment(t, "pitstop", nil)
	wantIn(t, fmt.Sprint(err), "403", "Resource not accessible by integration", "pull-requests: write")
}
