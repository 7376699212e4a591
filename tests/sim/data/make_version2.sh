#!/usr/bin/env bash
# Writes the samples of format 2. Once a release writes that format, never make them again.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
droves=${DROVES:-../../../scripts/droves}

"$droves" run version1.snap --ticks 2 --set gain=0.25 --save version2.snap
