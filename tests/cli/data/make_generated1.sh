#!/bin/sh
# How the samples in generated1/ were made. The snapshots must open for good, so never make them again.
set -eu
flags="--difficulty 0.3 --seed 5 --sections 5 --set players=60 --json"
droves generate track $flags --out track.toml > track.json
droves generate level $flags --out level.toml --tiled level.tmx > level.json
for name in track level; do droves run $name.toml --ticks 20 --set players=12 --save $name.snap; done
