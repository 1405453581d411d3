name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    name: Linters and all tests
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      # It installs the Windows Python that the tests run under Wine.
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
          init-shell: none
      - run: echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - run: scripts/test --all

  # The tests that need the stand-in game skip themselves on these systems.
  others:
    name: ${{ matrix.system }}, Python ${{ matrix.python }}
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install "pip>=25.1"
      - run: python -m pip install --editable . --group dev
      - run: python -m pytest --quiet --numprocesses auto
      - run: python -m pytest --quiet -m heavy -k zig_from_pip tests/install
