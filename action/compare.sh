#!/bin/bash
# Runs pitstop compare for action.yml, and exits as it does. This runs the pull request's code.
set -euo pipefail

case $GITHUB_EVENT_NAME in
pull_request_target | workflow_run | issue_comment)
	echo "::error::This action runs the code that is checked out, and $GITHUB_EVENT_NAME would give that code the repository's secrets and caches. Run it on pull_request, and comment with action/comment."
	exit 2
	;;
esac

work=$(mktemp -d "$RUNNER_TEMP/pitstop.XXXXXX")
args=(-markdown -o "$work/run")
if [ -n "$SHARD" ]; then
	args+=(-shard "$SHARD")
fi
args+=("$BASE" HEAD)
# xargs takes quotes as a shell does, and expands nothing.
printf '%s\n' "$ARGS" | xargs printf '%s\0' >"$work/args"
while IFS= read -r -d '' word; do
	if [ -n "$word" ]; then
		args+=("$word")
	fi
done <"$work/args"

status=0
"$RUNNER_TEMP/pitstop-bin/pitstop" compare "${args[@]}" >"$work/summary.md" || status=$?
tee -a "$GITHUB_STEP_SUMMARY" <"$work/summary.md"
if [ -f "$work/run/report.json" ]; then
	part=${SHARD%%/*}
	printf 'folder=%s\npart=%s\n' "$work/run" "${part:-1}" >>"$GITHUB_OUTPUT"
fi
exit $status
