name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
      - run: cargo xtask check

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        godot: ["4.4", "4.6.3", "4.7"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      GODOT_VERSION: ${{ matrix.godot }}
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
        with:
          workspaces: |
            . -> target
            . -> target/game
      - name: Keep Godot and its export template
        uses: actions/cache@v4
        with:
          key: godot-${{ matrix.os }}-${{ matrix.godot }}
          path: |
            ~/.cache/vehicle-replica
            ~/Library/Caches/vehicle-replica
            ~/AppData/Local/vehicle-replica
      - run: cargo test --locked --no-fail-fast

  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [check, test]
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install the linker and the standard libraries
        run: |
          pip install ziglang==0.15.2 cargo-zigbuild==0.24.1
          rustup toolchain install 1.94.0 --profile minimal --component rust-src \
            --target aarch64-unknown-linux-gnu,aarch64-apple-darwin,x86_64-apple-darwin
          rustup default 1.94.0
      - run: cargo xtask package --all
      - name: Attach the zip to the tag
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          zip="target/package/vehicle-replica-${GITHUB_REF_NAME#v}.zip"
          test -f "$zip" || { echo "The tag must be v and the version in Cargo.toml"; exit 1; }
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --notes-file CHANGELOG.md
          gh release upload "$GITHUB_REF_NAME" "$zip" --clobber
