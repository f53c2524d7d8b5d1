name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      # Ubuntu's AppArmor keeps bubblewrap and `unshare` from making namespaces.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v5
        with:
          node-version: "22"
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - run: brew install postgresql@17 && brew link --force postgresql@17
      - run: scripts/setup test && scripts/install-runners && scripts/install-stacks
      # Without CI, a test that needs Linux skips instead of failing. /bin comes first for its bash 3.2.
      - run: CI='' PATH="/bin:$PATH" scripts/test
