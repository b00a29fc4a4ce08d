// These tests run the two actions as a runner would, against a mock of GitHub.
package action_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

type step struct {
	ID, Uses, Run string
	Dir           string `yaml:"working-directory"`
	Env, With     map[string]string
}

// A job runs composite actions. It knows just the expressions and the other actions that ours use.
type job struct {
	*testing.T
	workspace string
	// artifacts is a folder with one below it for each artifact of the run.
	artifacts string
	env       map[string]string
	// context holds the value of each expression.
	context map[string]string
	log     strings.Builder
}

func newJob(t *testing.T, event, workspace, artifacts string) *job {
	temp := t.TempDir()
	return &job{T: t, workspace: workspace, artifacts: artifacts, context: map[string]string{"runner.temp": temp}, env: map[string]string{
		"RUNNER_TEMP": temp, "GITHUB_EVENT_NAME": event, "GITHUB_OUTPUT": filepath.Join(temp, "output"), "GITHUB_STEP_SUMMARY": filepath.Join(temp, "summary"),
	}}
}

var expression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)

func (j *job) expand(text string) string {
	return expression.ReplaceAllStringFunc(text, func(match string) string {
		value, known := j.context[expression.FindStringSubmatch(match)[1]]
		if !known {
			j.Fatalf("this job has no %s, after:\n%s", match, &j.log)
		}
		return value
	})
}

// use runs the action in a folder, and returns the exit status of the step that failed, or 0.
func (j *job) use(folder string, inputs map[string]string) (status int) {
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct{ Steps []step }
	}
	data, _ := os.ReadFile(filepath.Join(folder, "action.yml"))
	if err := yaml.Unmarshal(data, &action); err != nil || len(action.Runs.Steps) == 0 {
		j.Fatalf("%s has no steps: %v", folder, err)
	}
	for name, input := range action.Inputs {
		j.context["inputs."+name] = input.Default
	}
	for name, value := range inputs {
		j.context["inputs."+name] = value
	}
	j.env["GITHUB_ACTION_PATH"], _ = filepath.Abs(folder)
	for _, s := range action.Runs.Steps {
		switch name, _, _ := strings.Cut(s.Uses, "@"); {
		case name == "actions/upload-artifact":
			j.copy(j.expand(s.With["path"]), filepath.Join(j.artifacts, j.expand(s.With["name"])))
		case name == "actions/download-artifact":
			found, _ := filepath.Glob(filepath.Join(j.artifacts, j.expand(s.With["pattern"])))
			for _, artifact := range found {
				j.copy(artifact, filepath.Join(j.expand(s.With["path"]), filepath.Base(artifact)))
			}
		case name == "actions/setup-go":
		case name != "":
			j.Fatalf("%s uses %s, which this job does not know", folder, s.Uses)
		case status == 0:
			status = j.run(s)
		}
	}
	return status
}

func (j *job) copy(from, to string) {
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		j.Fatalf("%v, after:\n%s", err, &j.log)
	}
}

func (j *job) run(s step) int {
	if expression.MatchString(s.Run) {
		j.Errorf("an expression in a script can become a command: %s", s.Run)
	}
	cmd := exec.CommandContext(j.Context(), "bash", "-eo", "pipefail", "-c", s.Run)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = filepath.Join(j.workspace, j.expand(s.Dir)), os.Environ(), &j.log, &j.log
	for name, value := range j.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	for name, value := range s.Env {
		cmd.Env = append(cmd.Env, name+"="+j.expand(value))
	}
	cmd.Run()
	outputs, _ := os.ReadFile(j.env["GITHUB_OUTPUT"])
	for line := range strings.Lines(string(outputs)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		j.context["steps."+s.ID+".outputs."+name] = value
	}
	return cmd.ProcessState.ExitCode()
}

// slowedRepository has a module in lib, and a last commit that makes it many times slower.
func slowedRepository(t *testing.T) string {
	root := t.TempDir()
	git := func(args ...string) {
		settings := []string{"-C", root, "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}
		if output, err := exec.Command("git", append(settings, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args[0], err, output)
		}
	}
	git("init")
	writeFile(t, filepath.Join(root, "lib/go.mod"), "module lib\n\ngo 1.24\n")
	writeFile(t, filepath.Join(root, "lib/lib_test.go"), "package lib\n\nimport \"testing\"\n\nfunc BenchmarkSum(b *testing.B) {\n\tfor b.Loop() {\n\t\tSum()\n\t}\n}\n")
	for _, n := range []string{"100", "10_000"} {
		writeFile(t, filepath.Join(root, "lib/lib.go"), "package lib\n\nfunc Sum() (sum int) {\n\tfor i := range "+n+" {\n\t\tsum += i\n\t}\n\treturn sum\n}\n")
		git("add", ".")
		git("commit", "-m", n)
	}
	return root
}

func TestAPullRequestFromAFork(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("this stand-in for a runner needs a Unix shell")
	}
	m, artifacts := newMock(t, forkEvent), t.TempDir()

	// This job has no token, and its expressions cannot name one.
	measure := newJob(t, "pull_request", slowedRepository(t), artifacts)
	if status := measure.use("..", map[string]string{"working-directory": "lib", "args": "-explain=false\n-bench 'Sum$|no such'"}); status != 1 {
		t.Fatalf("the comparison exited with %d:\n%s", status, &measure.log)
	}
	summary, _ := os.ReadFile(measure.env["GITHUB_STEP_SUMMARY"])
	wantIn(t, string(summary), "### pitstop compare: worse")

	// This one has the token, and none of the pull request's files.
	post := newJob(t, "workflow_run", t.TempDir(), artifacts)
	post.context["github.token"] = token
	maps.Copy(post.env, m.env)
	if status := post.use("comment", nil); status != 0 || len(m.comments) != 1 {
		t.Fatalf("commenting exited with %d, and left %d comments:\n%s", status, len(m.comments), &post.log)
	}
	wantIn(t, m.comments[0].body, string(summary), "| `Sum` | time |")

	post.env["ARGS"], post.env["BASE"], post.env["SHARD"] = "", "HEAD^", ""
	if status := post.run(step{Run: `bash "$GITHUB_ACTION_PATH/../compare.sh"`}); status != 2 {
		t.Errorf("in a job that has the token, the comparison exited with %d", status)
	}
	wantIn(t, post.log.String(), "Run it on pull_request")
}
