name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    container: python:3.11-bookworm
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      # The tests install a real API server and OpenTofu with it.
      - name: Install micromamba
        run: curl -fsSL https://micro.mamba.pm/api/micromamba/linux-64/latest | tar -xj -C /usr/local bin/micromamba
      - name: Test against a live server and in every language, lint and fuzz
        run: .ci/run
      - name: Allow only the suites on other projects' work to be skipped
        run: "! grep '^SKIPPED ' build/tests.log | grep -v '[.][.]/shared'"

  package:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
        python: ["3.11", "3.12", "3.13", "3.14", "3.15"]
    runs-on: ${{ matrix.runner }}
    # The packages need a C library as new as the one that they are built with.
    container: python:${{ matrix.python }}-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: ./dev package
      - name: Run the packages without the build's libraries
        run: |
          apt-get purge -y 'libsimdjson*' 'libre2*' 'libyaml-0*' 'libevent*'
          tar -xf dist/kubelith-*-linux-*.tar.gz -C "$RUNNER_TEMP" --strip-components=1
          "$RUNNER_TEMP/bin/kubelith" validate examples/manifests
          "$RUNNER_TEMP/bin/kubelith" serve -- true
          (dist/terraform-provider-kubelith 2>&1 || true) | grep 'is a plugin'
          pip install dist/*.whl
          kubelith validate examples/manifests
          python examples/python/validate.py examples/manifests/shop.yaml
      - uses: actions/upload-artifact@v7
        with:
          name: dist-${{ matrix.runner }}-python${{ matrix.python }}
          path: dist/
