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
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
      - name: Prepare for the fork and the real agents' network namespace
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap strace iproute2 nftables socat slirp4netns iptables
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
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
