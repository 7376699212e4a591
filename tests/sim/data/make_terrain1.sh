#!/usr/bin/env bash
# Writes the samples with terrain. They stand for the files that users hold, so they must never be
# made again.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
droves=${DROVES:-../../../scripts/droves}

"$droves" map generated1.toml --heightmap drawn1.png
"$droves" run generated1.toml --ticks 20 --save generated1.snap
"$droves" run drawn1.toml --ticks 20 --save drawn1.snap
rm drawn1.png
