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
      - if: startsWith(github.ref, 'refs/tags/')
        shell: bash
        run: |
          binary=casebook
          [ "$RUNNER_OS" != Windows ] || binary=casebook.exe
          tar -czf "casebook-$RUNNER_OS-$RUNNER_ARCH.tar.gz" -C target/release "$binary"
      - if: startsWith(github.ref, 'refs/tags/')
        uses: actions/upload-artifact@v4
        with:
          name: casebook-${{ matrix.os }}
          path: casebook-*.tar.gz

  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" casebook-*.tar.gz
        env:
          GH_TOKEN: ${{ github.token }}
