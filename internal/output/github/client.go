package github

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/pitstop/pitstop/internal/sys/problem"
)

// A client calls GitHub's REST API for one repository.
type client struct{ base, token string }

// call sends one request with in as its JSON, and decodes the answer into out. Either may be nil.
func (c *client) call(ctx context.Context, method, path string, in, out any) error {
	var body []byte
	if in != nil {
		body, _ = json.Marshal(in) // a map of strings always encodes
	}
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Accept", "application/vnd.github+json")
	request.Header.Set("Content-Type", "application/json")
	// A redirect would turn a POST into a GET, which succeeds and posts nothing.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := (&http.Client{Timeout: time.Minute, CheckRedirect: stay}).Do(request)
	if err != nil {
		return problem.New("cannot reach GitHub: %v", err).Advise("Run the job again.")
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return refusal(request, response)
	}
	if out == nil {
		return nil
	}
	if err := json.NewDecoder(response.Body).Decode(out); err != nil {
		return problem.New("cannot read GitHub's answer to %s %s: %v", method, request.URL.Path, err).Advise("Run the job again.")
	}
	return nil
}

func refusal(request *http.Request, response *http.Response) error {
	var answer struct{ Message string }
	json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&answer) // the status says enough without it
	err := problem.New("GitHub answered %s %s with %s: %q", request.Method, request.URL.Path, response.Status, answer.Message)
	if response.StatusCode == http.StatusForbidden || response.StatusCode == http.StatusNotFound {
		return err.Advise("Check that the job has the permission pull-requests: write. For a pull request from a fork, only a workflow on workflow_run can have it.")
	}
	return err.Advise("Run the job again.")
}

// list returns the items of every page.
func list[T any](ctx context.Context, c *client, path string, query url.Values) ([]T, error) {
	const perPage = 100 // the most that GitHub gives
	query.Set("per_page", strconv.Itoa(perPage))
	var all []T
	for page := 1; ; page++ {
		query.Set("page", strconv.Itoa(page))
		var items []T
		if err := c.call(ctx, http.MethodGet, path+"?"+query.Encode(), nil, &items); err != nil {
			return nil, err
		}
		all = append(all, items...)
		if len(items) < perPage {
			return all, nil
		}
	}
}
