name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    container:
      image: rust:1.93-bookworm
      # The tests make network and pid namespaces, to confine adbd, and the stress run looks into its own daemon.
      options: --init --cap-add SYS_ADMIN --cap-add NET_ADMIN --cap-add SYS_PTRACE --security-opt apparmor=unconfined
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 21
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Add what .ci/run expects of a machine
        run: |
          git config --global --add safe.directory "$PWD"
          apt-get -qq update
          apt-get -qq install --no-install-recommends python3-pip python3-venv maven
      - run: bash .ci/run

  laptops:
    strategy:
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - run: cargo run --locked -- connect --help
