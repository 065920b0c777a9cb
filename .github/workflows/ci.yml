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

env:
  # The web libraries need flags that later versions of Rust have dropped.
  RUSTUP_TOOLCHAIN: 1.94.0

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: Swatinem/rust-cache@v2
      - run: cargo xtask check

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        godot: ["4.4", "4.6.3", "4.7"]
    runs-on: ${{ matrix.os }}
    # A version of Godot that the manual lists as untried does not hold up a release.
    continue-on-error: ${{ matrix.godot != '4.6.3' }}
    timeout-minutes: 60
    env:
      GODOT_VERSION: ${{ matrix.godot }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: Swatinem/rust-cache@v2
        with:
          workspaces: |
            . -> target
            . -> target/game
      - name: Keep Godot and its export template
        uses: actions/cache@v5
        with:
          key: godot-${{ matrix.os }}-${{ matrix.godot }}
          path: |
            ~/.cache/vehicle-replica
            ~/Library/Caches/vehicle-replica
            ~/AppData/Local/vehicle-replica
      - run: cargo test --locked --no-fail-fast

  package:
    if: startsWith(github.ref, 'refs/tags/')
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install the linkers and the standard libraries
        run: |
          pip install ziglang==0.15.2 cargo-zigbuild==0.24.1
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component rust-src \
            --target aarch64-unknown-linux-gnu,aarch64-apple-darwin,x86_64-apple-darwin \
            --target aarch64-linux-android,x86_64-linux-android
          git clone --depth 1 https://github.com/emscripten-core/emsdk "$RUNNER_TEMP/emsdk"
          "$RUNNER_TEMP/emsdk/emsdk" install 4.0.9
          "$RUNNER_TEMP/emsdk/emsdk" activate 4.0.9
          echo "$RUNNER_TEMP/emsdk/upstream/emscripten" >> "$GITHUB_PATH"
      - name: Build the zip
        run: |
          test -d "$ANDROID_NDK_HOME" || { echo "A release is linked with Android's NDK"; exit 1; }
          cargo xtask package --all
          zip="target/package/vehicle-replica-${GITHUB_REF_NAME#v}.zip"
          test -f "$zip" || { echo "The tag must be v and the version in Cargo.toml"; exit 1; }
      - uses: actions/upload-artifact@v7
        with:
          name: zip
          path: target/package/*.zip

  run-the-zip:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      GODOT_VERSION: 4.6.3
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/download-artifact@v8
        with:
          name: zip
      - run: cargo xtask test-on native --zip "vehicle-replica-${GITHUB_REF_NAME#v}.zip"

  release:
    needs: [check, test, run-the-zip]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with:
          name: zip
      - name: Attach the zip to the tag
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --notes-file CHANGELOG.md
          gh release upload "$GITHUB_REF_NAME" "vehicle-replica-${GITHUB_REF_NAME#v}.zip" --clobber
