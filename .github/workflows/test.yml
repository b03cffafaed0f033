name: test
on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * 1"
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: ~/.cache/kafka-headroom-dev
          key: programs-${{ hashFiles('lab/programs.py', 'lab/kafka.py') }}
      # Only root can install these; `make test` gets the rest.
      - run: >-
          sudo apt-get update && sudo DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends
          prometheus-alertmanager krb5-kdc krb5-admin-server libkrb5-dev
      - run: make test
      - run: make test-matrix
        if: github.event_name == 'schedule' && matrix.python == '3.13'
