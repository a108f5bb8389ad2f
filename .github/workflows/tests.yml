name: Tests

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    # A new Lean comes out every month, and may break the plugin without any change here.
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    name: ${{ matrix.os }}, Lean ${{ matrix.lean }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        # The oldest that Tactful is written for, the one that `tactful setup` installs, the newest.
        lean: [v4.26.0, v4.33.0, stable]
    defaults:
      run:
        shell: bash
    env:
      # The tests write Lean text without naming an encoding.
      PYTHONUTF8: "1"
    steps:
      - name: Keep line ends as they are
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
      - name: Install elan
        env:
          TOOLCHAIN: leanprover/lean4:${{ matrix.lean }}
        run: |
          curl -sSfL https://elan.lean-lang.org/elan-init.sh |
            sh -s -- -y --no-modify-path --default-toolchain "$TOOLCHAIN"
          python -c "import pathlib; print(pathlib.Path.home() / '.elan' / 'bin')" >>"$GITHUB_PATH"
      - name: Install Lean
        # Tactful never lets elan download, so this must come first.
        run: lean --version
      - name: Prove the example
        run: python bootstrap.py demo
      - name: Run the tests
        run: python bootstrap.py test -q --durations=15

  everything:
    name: All checks, with conda-forge's Lean and the extension
    runs-on: ubuntu-latest
    container: node:20-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update && apt-get install -y python3-venv
      - run: .ci/run
