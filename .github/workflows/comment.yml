# Holds a token that writes, so it runs the default branch's code and nothing of the pull request's.
name: Performance comment

on:
  workflow_run:
    workflows: [Performance]
    types: [completed]

permissions:
  actions: read
  contents: write
  pull-requests: write

concurrency: >-
  tare-comment-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_branch }}

jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/pull-request
