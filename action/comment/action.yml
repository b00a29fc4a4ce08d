name: pitstop comment
description: >-
  Posts the verdict of the pitstop action on its pull request, or updates its earlier comment.
  It runs none of the pull request's code, and needs "pull-requests: write" and "actions: read".

inputs:
  name:
    description: The name that the pitstop action was given. Each name has a comment of its own.
    default: pitstop

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version: stable
        cache: false
    - name: Build the commenter
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/../build.sh" ./action/comment pitstop-comment
    # The runs are untrusted. They go to a folder of their own, from which nothing is run.
    - uses: actions/download-artifact@v4
      with:
        pattern: ${{ inputs.name }}.run-*
        path: ${{ runner.temp }}/pitstop-runs/${{ inputs.name }}
        run-id: ${{ github.event.workflow_run.id || github.run_id }}
        github-token: ${{ github.token }}
    - name: Comment
      shell: bash
      env:
        NAME: ${{ inputs.name }}
        GITHUB_TOKEN: ${{ github.token }}
      run: '"$RUNNER_TEMP/pitstop-bin/pitstop-comment" "$NAME" "$RUNNER_TEMP/pitstop-runs/$NAME"'
