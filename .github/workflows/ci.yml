# Runs the steps of .ci/run side by side, each in Debian 12. It has not yet run on GitHub.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.step }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        step: [test, lint, docs, debian, sanitize, races, platforms]
    container:
      image: debian:12
      # Only the `debian` step needs to mount folders, for the system that it makes.
      options: --init ${{ matrix.step == 'debian' && '--privileged' || '' }}
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: .ci/run ${{ matrix.step }}
