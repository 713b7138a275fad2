name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          # The last is the default; .ci/run looks for the other on the PATH.
          python-version: |
            3.14
            3.11
      - uses: actions/cache@v4
        with:
          path: ~/.cache/ccache
          key: ccache-${{ github.sha }}
          restore-keys: ccache-
      # Every stage but aarch64, which needs Debian. wheels.yml tests on real Arm machines.
      - run: .ci/run lint pool microbenchmarks sanitizers clang generic tests readers floors newest
