# Untested: this workflow has never run, and the app has not been built on macOS or Windows.
name: Standalone app (untested)

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python -m pip install . -r packaging/requirements.txt
      - run: python packaging/build_app.py
      - uses: actions/upload-artifact@v4
        with:
          name: prompt-inspector-${{ matrix.os }}
          path: |
            dist/*.tar.gz
            dist/*.zip
          if-no-files-found: error
