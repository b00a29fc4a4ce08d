// Package github posts a comparison on its pull request, from a job of GitHub Actions.
//
// The runs that it reads were written where the pull request's code ran, so it takes only data from
// them, and writes the Markdown itself. Where to post comes from GitHub's event and its API.
package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/pitstop/pitstop/internal/measure/verdict"
	"github.com/pitstop/pitstop/internal/output/markdown"
	"github.com/pitstop/pitstop/internal/output/store"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// author is whom GitHub names for what is posted with a job's own token.
const author = "github-actions[bot]"

// Comment posts the runs in a folder, or updates the earlier comment of that name, and says what it did.
func Comment(ctx context.Context, getenv func(string) string, name, folder string) (string, error) {
	for _, variable := range []string{"GITHUB_API_URL", "GITHUB_REPOSITORY", "GITHUB_TOKEN", "GITHUB_EVENT_PATH"} {
		if getenv(variable) == "" {
			return "", problem.New("%s is not set", variable).Advise("Run this through action/comment, in a job of GitHub Actions.")
		}
	}
	run, err := readEvent(getenv)
	if err != nil {
		return "", err
	}
	if run == nil {
		return "The run was not for a pull request, so there is nowhere to comment.", nil
	}
	api := &client{base: getenv("GITHUB_API_URL") + "/repos/" + getenv("GITHUB_REPOSITORY"), token: getenv("GITHUB_TOKEN")}
	numbers, err := run.pullRequests(ctx, api)
	switch {
	case err != nil:
		return "", err
	case len(numbers) == 0:
		return "No open pull request is at the commit that was measured, so nothing was posted.", nil
	case len(numbers) > 1:
		// Their bases differ, and only the untrusted run could say which was measured.
		return fmt.Sprintf("The pull requests %v are all of one branch, and the run does not say which it measured, so nothing was posted.", numbers), nil
	}

	var body strings.Builder
	marker := "<!-- pitstop comment: " + url.QueryEscape(name) + " -->\n"
	body.WriteString(marker)
	markdown.Write(&body, readRuns(folder)) // a Builder takes every write
	fmt.Fprintf(&body, "\n<sub>Measured at %s by [this run](%s/%s/actions/runs/%s), whose artifact has the whole report as a page.</sub>\n",
		run.commit, getenv("GITHUB_SERVER_URL"), getenv("GITHUB_REPOSITORY"), run.id)
	return post(ctx, api, numbers[0], marker, body.String())
}

// readRuns merges the shards in a folder. If it cannot, the report says why, so that no earlier verdict is left standing.
func readRuns(folder string) *report.Report {
	// A single artifact may be unpacked into the folder itself, and several each into one below it.
	paths := []string{filepath.Join(folder, store.ReportFile)}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if entry.IsDir() {
			paths = append(paths, filepath.Join(folder, entry.Name(), store.ReportFile))
		}
	}
	var runs []*report.Report
	for _, path := range paths {
		if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		r, err := store.Load(path)
		if err != nil {
			return noVerdict(err.Error())
		}
		if r.Command != "compare" {
			return noVerdict("The job left a report that is not of pitstop compare.")
		}
		runs = append(runs, r)
	}
	if len(runs) == 0 {
		return noVerdict("The job left no report. Its log says why.")
	}
	if only := runs[0]; len(runs) == 1 && (only.Options == nil || only.Options.Shard == "") {
		return only
	}
	merged, err := verdict.Merge(runs)
	if err != nil {
		return noVerdict(err.Error())
	}
	return merged
}

func noVerdict(why string) *report.Report {
	r := report.New("compare")
	r.Summary, r.Error = "There is no verdict on this commit.", why
	return r
}

// post updates the comment that starts with marker, or adds one. Anybody can write the marker, so the author must be ours too.
func post(ctx context.Context, api *client, number int, marker, body string) (string, error) {
	type comment struct {
		ID   int64
		Body string
		User struct{ Login string }
	}
	path := fmt.Sprintf("/issues/%d/comments", number)
	comments, err := list[comment](ctx, api, path, url.Values{})
	if err != nil {
		return "", err
	}
	method, done := http.MethodPost, "Commented on"
	for _, c := range comments {
		// A comment that was edited in a browser has CRLF.
		if c.User.Login == author && strings.HasPrefix(c.Body, strings.TrimSpace(marker)) {
			method, path, done = http.MethodPatch, fmt.Sprintf("/issues/comments/%d", c.ID), "Updated the comment on"
		}
	}
	if err := api.call(ctx, method, path, map[string]string{"body": body}, nil); err != nil {
		return "", err
	}
	return fmt.Sprintf("%s pull request %d.", done, number), nil
}
