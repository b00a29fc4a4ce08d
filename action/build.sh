#!/bin/bash
# Builds a command of this repository, PACKAGE, as NAME in the runner's temporary folder.
set -euo pipefail
package=$1 name=$2
cd "$(dirname "$0")/.."

if ! command -v go >/dev/null; then
	echo "::error::There is no go command. Run actions/setup-go before this action."
	exit 2
fi
# The job's settings are for the project's own code.
export GOFLAGS= GOWORK=off GOTOOLCHAIN=local
unset GOOS GOARCH
# The project may be built with an older Go than pitstop can be.
if ! go list -m >/dev/null 2>&1; then
	GOTOOLCHAIN=$(sed -n 's/^toolchain \(go[0-9a-z.]*\).*/\1/p' go.mod)
fi
go build -buildvcs=false -ldflags=-w -o "$RUNNER_TEMP/pitstop-bin/$name$(go env GOEXE)" "$package"
