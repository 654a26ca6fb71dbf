name: Nightly lane

on:
  workflow_call:
    inputs:
      lane: {type: string, required: true, description: cpu or gpu}
      runner: {type: string, required: true, description: The label of the runners that measure}
      shards: {type: string, required: true, description: A JSON list that counts from 1}

jobs:
  measure:
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(inputs.shards) }}
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 240
    concurrency: ${{ inputs.lane == 'gpu' && 'tare-gpu' || format('tare-nightly-{0}', matrix.shard) }}
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: source scripts/setup.sh && install_packages "${job_packages[@]}"
      - uses: ./.github/actions/nightly
        with:
          gpu: ${{ inputs.lane == 'gpu' }}
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}

  conclude:
    needs: measure
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    concurrency: tare-nightly-issue
    permissions:
      contents: write
      issues: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/nightly
        with:
          gpu: ${{ inputs.lane == 'gpu' }}
          conclude: true
          gpu-days: ${{ vars.TARE_GPU_RUNNER != '' && '3' || '' }}
