#!/usr/bin/env bash
# Writes the samples. They stand for the files that users hold, so once the program writes a later
# format, these must never be made again.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
droves=${DROVES:-../../../scripts/droves}

"$droves" run version1.toml --ticks 3 --seed 7 --set gain=2 --save version1.snap
"$droves" run version1.snap --ticks 3 --seed 8 --set gain=5 --save version1.snap
"$droves" run minds1.toml --ticks 2 --save minds1.snap
"$droves" run ties1.toml --ticks 2 --save ties1.snap
