# Makes a release's files, and for a tag a draft of the release. It has been linted, and never run.
# Each step is a task that runs on a developer's machine too: see `cargo xtask release --help`.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: 0
  CARGO_PROFILE_DEV_DEBUG: 0
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - platform: windows
            os: windows-latest
            targets: x86_64-pc-windows-msvc
          - platform: macos
            os: macos-latest
            targets: aarch64-apple-darwin,x86_64-apple-darwin
          - platform: ios
            os: macos-latest
            targets: aarch64-apple-ios
          # The runner has an NDK, in ANDROID_NDK_HOME.
          - platform: android
            os: ubuntu-latest
            targets: aarch64-linux-android,armv7-linux-androideabi,x86_64-linux-android
          # Its glibc, 2.31, is that of Ubuntu 20.04. A library needs the one that it was built on, or a newer.
          - platform: linux
            os: ubuntu-latest
            container: rust:1.95.0-bullseye
            targets: x86_64-unknown-linux-gnu
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install --profile minimal --target "${{ matrix.targets }}" 1.95.0
      - run: cargo xtask release build ${{ matrix.platform }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: target/dist/*.tar.gz
          if-no-files-found: error

  package:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install --profile minimal 1.95.0
      - uses: actions/download-artifact@v4
        with:
          path: target/dist
          merge-multiple: true
      - run: cargo xtask release package ${TAG:+--tag "$TAG"}
        env:
          TAG: ${{ github.ref_type == 'tag' && github.ref_name || '' }}
      - uses: actions/upload-artifact@v4
        with:
          name: unity
          path: target/dist/*.tgz
          if-no-files-found: error

  check:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install --profile minimal 1.95.0
      - uses: actions/setup-dotnet@v4
        with:
          dotnet-version: 8.0.408
      # The runner has newer SDKs too, which would be chosen.
      - run: dotnet new globaljson --sdk-version 8.0.408
      - uses: actions/download-artifact@v4
        with:
          path: target/dist
          merge-multiple: true
      - run: cargo xtask release check

  draft:
    if: github.ref_type == 'tag'
    needs: check
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum -- *.tar.gz *.tgz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." ./*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
