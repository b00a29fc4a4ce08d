package action_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"unicode/utf8"
)

const (
	bot   = "github-actions[bot]"
	token = "the-job's-token"
	// forkEvent is what a workflow on workflow_run gets for a pull request from a fork: no pull request.
	forkEvent = `{"workflow_run": {"id": 5000000001, "event": "pull_request", "pull_requests": [],
		"head_sha": "c0ffee", "head_branch": "faster", "head_repository": {"id": 2, "owner": {"login": "guest"}}}}`
)

type object = map[string]any

func pullRequest(number int, commit string, repository int) object {
	return object{"number": number, "head": object{"sha": commit, "ref": "faster", "repo": object{"id": repository, "owner": object{"login": "guest"}}}}
}

type comment struct {
	id, pull     int
	author, body string
}

// A mock is the part of GitHub's API that comments need, on loopback.
type mock struct {
	sync.Mutex
	pulls    []object
	comments []comment
	readOnly bool
	// env is what a runner would tell a job.
	env map[string]string
}

func newMock(t *testing.T, event string) *mock {
	m := &mock{pulls: []object{pullRequest(7, "c0ffee", 2)}}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /repos/o/r/pulls", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("head") != "guest:faster" || r.FormValue("state") != "open" {
			t.Errorf("asked for the pull requests %s", r.URL.RawQuery)
		}
		writePage(w, r, m.pulls)
	})
	routes.HandleFunc("GET /repos/o/r/issues/{pull}/comments", m.listComments)
	routes.HandleFunc("POST /repos/o/r/issues/{pull}/comments", m.writeComment)
	routes.HandleFunc("PATCH /repos/o/r/issues/comments/{id}", m.writeComment)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.Lock()
		defer m.Unlock()
		if r.Header.Get("Authorization") != "Bearer "+token {
			http.Error(w, `{"message": "Bad credentials"}`, http.StatusUnauthorized)
			return
		}
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)

	path := filepath.Join(t.TempDir(), "event.json")
	writeFile(t, path, event)
	m.env = map[string]string{
		"GITHUB_API_URL": server.URL, "GITHUB_SERVER_URL": "https://github.example", "GITHUB_REPOSITORY": "o/r", "GITHUB_RUN_ID": "9", "GITHUB_EVENT_PATH": path,
	}
	return m
}

func writePage(w http.ResponseWriter, r *http.Request, items []object) {
	page, _ := strconv.Atoi(r.FormValue("page"))
	size, err := strconv.Atoi(r.FormValue("per_page"))
	if err != nil {
		size = 30
	}
	size = min(size, 100)
	start := min(len(items), max(page-1, 0)*size)
	json.NewEncoder(w).Encode(append([]object{}, items[start:min(len(items), start+size)]...))
}

func (m *mock) listComments(w http.ResponseWriter, r *http.Request) {
	var items []object
	for _, c := range m.comments {
		if fmt.Sprint(c.pull) == r.PathValue("pull") {
			items = append(items, object{"id": c.id, "body": c.body, "user": object{"login": c.author}})
		}
	}
	writePage(w, r, items)
}

// writeComment can change anybody's comment, as a token that may write can.
func (m *mock) writeComment(w http.ResponseWriter, r *http.Request) {
	var sent struct{ Body string }
	json.NewDecoder(r.Body).Decode(&sent)
	switch {
	case m.readOnly:
		http.Error(w, `{"message": "Resource not accessible by integration"}`, http.StatusForbidden)
	case utf8.RuneCountInString(sent.Body) > 65_536:
		http.Error(w, `{"message": "Body is too long (maximum is 65536 characters)"}`, http.StatusUnprocessableEntity)
	case r.Method == http.MethodPost:
		pull, _ := strconv.Atoi(r.PathValue("pull"))
		m.add(pull, bot, sent.Body)
		w.WriteHeader(http.StatusCreated)
	default:
		id, _ := strconv.Atoi(r.PathValue("id"))
		m.comments[id-1].body = sent.Body
	}
}

func (m *mock) add(pull int, author, body string) {
	m.comments = append(m.comments, comment{len(m.comments) + 1, pull, author, body})
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	os.MkdirAll(filepath.Dir(path), 0o777)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}
