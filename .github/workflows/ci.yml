name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: .ci/lint
        shell: bash
      - run: cargo test
      - run: cargo test --no-default-features --test light
      - run: cargo run --release --locked -- run

  wheel:
    if: startsWith(github.ref, 'refs/tags/')
    strategy:
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: .ci/wheel
        shell: bash
      - uses: actions/upload-artifact@v4
        with:
          name: casebook-${{ matrix.os }}
          path: target/dist/*

  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [test, wheel]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" casebook-*
        env:
          GH_TOKEN: ${{ github.token }}
