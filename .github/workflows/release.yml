# Builds a wheel and an archive for each system, and keeps them as artifacts. It publishes nothing.
# This passes actionlint, and has never been run.
name: Wheels and archives

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # An old Ubuntu, since the binary needs the glibc that it was built on or a later one.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      CASCADEBOARD_ISLANDS: "1"
    steps:
      # Other line ends would change the checksums of the migrations.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install the tools
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-unknown-unknown
          python -m pip install "maturin>=1.9,<2"
      - name: Build the archive
        run: scripts/release-archive
      - name: Build the wheel
        run: maturin build --release --out target/dist
      - name: Install the wheel, and use it
        run: |
          python -m pip install --no-index target/dist/*.whl
          python python/tests/check_wheel.py
      - name: Serve the demo
        # The script needs named pipes and signals.
        if: runner.os != 'Windows'
        run: scripts/check-install "$(command -v cascadeboard)"
      - uses: actions/upload-artifact@v4
        with:
          name: cascadeboard-${{ matrix.os }}
          path: target/dist/*
          if-no-files-found: error
