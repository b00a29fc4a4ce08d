package github

import (
	"context"
	"encoding/json"
	"net/url"
	"os"

	"github.com/pitstop/pitstop/internal/sys/problem"
)

// A workflowRun is the run that measured a pull request, as GitHub describes it.
type workflowRun struct {
	id     string
	commit string // the pull request's head
	branch string
	fork   repository // which has the branch; it may be the base's own
	// number is the pull request's, or 0 where the event does not say.
	number int
}

type repository struct {
	ID    int64
	Owner struct{ Login string }
}

type pullRequest struct {
	Number int
	Head   struct {
		SHA, Ref string
		Repo     repository
	}
}

// readEvent returns nil if the run was not started by a pull request.
func readEvent(getenv func(string) string) (*workflowRun, error) {
	var event struct {
		PullRequest *pullRequest `json:"pull_request"`
		WorkflowRun *struct {
			ID         json.Number
			Event      string
			Commit     string     `json:"head_sha"`
			Branch     string     `json:"head_branch"`
			Repository repository `json:"head_repository"`
		} `json:"workflow_run"`
	}
	data, err := os.ReadFile(getenv("GITHUB_EVENT_PATH"))
	if err == nil {
		err = json.Unmarshal(data, &event)
	}
	if err != nil {
		return nil, problem.New("cannot read the workflow's event: %v", err).Advise("Run this in a job of GitHub Actions.")
	}
	if pr := event.PullRequest; pr != nil {
		return &workflowRun{getenv("GITHUB_RUN_ID"), pr.Head.SHA, pr.Head.Ref, pr.Head.Repo, pr.Number}, nil
	}
	if run := event.WorkflowRun; run != nil && run.Event == "pull_request" {
		return &workflowRun{run.ID.String(), run.Commit, run.Branch, run.Repository, 0}, nil
	}
	return nil, nil
}

// pullRequests returns the open ones that are still at the commit that was measured.
// It asks by branch, since the event of a workflow_run lists no pull request from a fork.
func (run *workflowRun) pullRequests(ctx context.Context, api *client) ([]int, error) {
	open, err := list[pullRequest](ctx, api, "/pulls", url.Values{"state": {"open"}, "head": {run.fork.Owner.Login + ":" + run.branch}})
	var numbers []int
	for _, pr := range open {
		sameBranch := pr.Head.Repo.ID == run.fork.ID && pr.Head.Ref == run.branch
		mayBeIt := run.number == 0 || run.number == pr.Number
		if sameBranch && mayBeIt && pr.Head.SHA == run.commit {
			numbers = append(numbers, pr.Number)
		}
	}
	return numbers, err
}
