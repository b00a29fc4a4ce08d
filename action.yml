name: pitstop
description: Compares a pull request's benchmarks with those of its base. It needs no token.
branding:
  icon: flag
  color: yellow

inputs:
  args:
    description: More arguments for pitstop compare, such as "-prove -threshold 5%". Quotes group words, and nothing is expanded.
    default: ""
  base:
    description: The old side. The default is the base of the merge commit that actions/checkout gives a pull request.
    default: HEAD^
  working-directory:
    description: The folder of the Go module.
    default: .
  shard:
    description: I/N, to measure the Ith of N parts of the benchmarks.
    default: ""
  name:
    description: Names the artifact, for the comment action. Give each comparison in a workflow its own.
    default: pitstop

runs:
  using: composite
  steps:
    - name: Build pitstop
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/build.sh" ./cmd/pitstop pitstop
    - name: Compare
      id: compare
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
        BASE: ${{ inputs.base }}
        SHARD: ${{ inputs.shard }}
      run: bash "$GITHUB_ACTION_PATH/action/compare.sh"
    - name: Keep the run
      if: ${{ !cancelled() && steps.compare.outputs.folder }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}.run-${{ steps.compare.outputs.part }}
        path: ${{ steps.compare.outputs.folder }}
        overwrite: true
