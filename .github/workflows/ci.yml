# This workflow passes actionlint, but has never run: the project has not yet been on GitHub.
name: CI

on: [push, pull_request, workflow_dispatch]

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm # Debian's Chromium is an ordinary package
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: bash .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: make setup
      - run: .venv/bin/histsim reproduce --strict
      - run: git diff --exit-code data/results
      # Without CI set, the tests that need Chromium or LaTeX may be skipped.
      - run: env -u CI make test

  windows:
    runs-on: windows-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: pipx install uv==0.14.0
      - run: uv sync --locked --no-dev --python 3.13
      - run: uv run --no-sync histsim reproduce --strict
      - run: git diff --exit-code data/results

  # To publish the report, choose "GitHub Actions" as the source under Settings, Pages, and set the
  # variable PUBLISH_PAGE to true under Settings, Secrets and variables, Actions.
  page:
    if: >-
      vars.PUBLISH_PAGE == 'true' && github.event_name != 'pull_request'
      && github.ref_name == github.event.repository.default_branch
    needs: checks
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    concurrency: page
    steps:
      - uses: actions/checkout@v5
      - run: mkdir site && cp report.html site/index.html
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - id: deploy
        uses: actions/deploy-pages@v5
