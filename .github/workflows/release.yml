# Tests and packages scantpy on each system. A tag like v1.2.3 also drafts a release with the packages.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install Rust
        run: |
          rustup toolchain install 1.95 --profile minimal --component llvm-tools
          rustup default 1.95
      - name: Install bubblewrap
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -q
          sudo apt-get install -y -q bubblewrap zsh
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install GNU's programs, which shell edits are compared with
        if: runner.os == 'macOS'
        run: |
          brew install bash coreutils findutils gnu-sed gpatch grep
          echo "$(brew --prefix bash)/bin" >>"$GITHUB_PATH"
          for formula in coreutils findutils gnu-sed gpatch grep; do
            echo "$(brew --prefix "$formula")/libexec/gnubin" >>"$GITHUB_PATH"
          done
      - run: cargo test --locked --no-fail-fast
      - run: .ci/package
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: target/packages/
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          test -f "scantpy-${GITHUB_REF_NAME#v}-aarch64-apple-darwin.tar.gz" # the tag is the crate's version
          sha256sum -- *.whl *.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --notes "" -- *.whl *.tar.gz SHA256SUMS
