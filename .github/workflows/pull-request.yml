# Runs the branch's code, so its token only reads. comment.yml posts the result.
name: Performance

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled]

permissions:
  contents: read

concurrency:
  group: tare-pull-request-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  cpu:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          persist-credentials: false
      - run: source scripts/setup.sh && install_packages "${job_packages[@]}"
      - uses: ./.github/actions/pull-request
        with:
          comment: false

  gpu:
    if: >-
      vars.TARE_GPU_RUNNER != '' &&
      contains(github.event.pull_request.labels.*.name, 'gpu') &&
      github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ${{ vars.TARE_GPU_RUNNER }}
    timeout-minutes: 60
    concurrency: tare-gpu
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          persist-credentials: false
      - uses: ./.github/actions/pull-request
        with:
          options: --suite gpu
          gpu: true
          comment: false
