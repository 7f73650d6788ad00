name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      # scripts/test gets actionlint and recent toolchains through micromamba.
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
      # The tests of overlays need a newer bubblewrap than Ubuntu 24.04 has.
      - run: |
          "$RUNNER_TEMP/bin/micromamba" create -y -p /opt/bubblewrap --override-channels -c conda-forge bubblewrap=0.11
          echo /opt/bubblewrap/bin >>"$GITHUB_PATH"
      - run: scripts/ci/enable-bubblewrap
      # Root can run the sandbox tests both as itself and as an ordinary user.
      - run: sudo env "PATH=$RUNNER_TEMP/bin:$PATH" "RUSTUP_HOME=$HOME/.rustup" bash .ci/run
