name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        run: test "$(scripts/nox --version)" = "nox ${GITHUB_REF_NAME#v}"
      - run: scripts/release --url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist/release
          if-no-files-found: error

  smoke-test:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: release
      - run: sh release/install.sh --from release --to "$RUNNER_TEMP/bin"
      - if: runner.os == 'Linux'
        run: |
          scripts/ci/enable-bubblewrap
          scripts/ci/smoke-test "$RUNNER_TEMP/bin/nox" --sandbox
      - if: runner.os == 'macOS'
        run: scripts/ci/smoke-test "$RUNNER_TEMP/bin/nox"

  publish:
    needs: smoke-test
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: release
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes release/*
        env:
          GH_TOKEN: ${{ github.token }}
