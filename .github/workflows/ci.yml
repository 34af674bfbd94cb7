name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
      # With a display, the extension-host suite runs in desktop VS Code.
      - run: xvfb-run --auto-servernum .ci/run
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: vsix-and-screenshots
          include-hidden-files: true
          path: |
            *.vsix
            .cache/screenshots/
