name: Release

on:
  push:
    tags: ["v*"]
  # A run by hand builds everything and publishes nothing.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  android:
    strategy:
      matrix:
        target: [aarch64-linux-android, armv7-linux-androideabi, x86_64-linux-android]
    runs-on: ubuntu-24.04
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup target add "$TARGET"
      - name: Build with the runner's NDK, and package for Termux
        run: |
          binary=$(scripts/build-android --target "$TARGET")
          scripts/build-deb --binary "$binary" --out dist
          cp "$binary" "dist/android-mcpd-$TARGET"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  laptop:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15, target: x86_64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      SUFFIX: ${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup target add "$TARGET"
      - name: Build
        run: |
          cargo build --locked --release --target "$TARGET"
          mkdir dist
          cp "target/$TARGET/release/android-mcpd$SUFFIX" "dist/android-mcpd-$TARGET$SUFFIX"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  bundle:
    needs: laptop
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Pack the laptop builds for Claude Desktop, and describe them for the MCP registry
        run: |
          chmod +x dist/android-mcpd-x86_64-unknown-linux-gnu
          version=$(dist/android-mcpd-x86_64-unknown-linux-gnu --version)
          scripts/build-bundle dist "${version#* }" "$GITHUB_REPOSITORY"
      - uses: actions/upload-artifact@v4
        with:
          name: bundle
          path: |
            dist/android-mcpd.mcpb
            dist/server.json

  publish:
    if: github.ref_type == 'tag'
    needs: [android, laptop, bundle]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Refuse a tag that is not the binary's version
        run: |
          chmod +x dist/android-mcpd-x86_64-unknown-linux-gnu
          test "$(dist/android-mcpd-x86_64-unknown-linux-gnu --version)" = "android-mcpd ${GITHUB_REF_NAME#v}"
      - name: Add the installer and the checksums
        run: |
          cp termux/install.sh LICENSE dist
          (cd dist && sha256sum -- *) >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
