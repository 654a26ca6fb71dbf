name: Nightly lane

on:
  workflow_call:
    inputs:
      lane: {type: string, required: true, description: cpu or gpu}
      runner: {type: string, required: true, description: The label of the runners that measure}
      shards: {type: string, required: true, description: A JSON list that counts from 1}

env:
  GPU: ${{ inputs.lane == 'gpu' && 'yes' || '' }}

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
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: ci/setup.sh
      - run: ci/nightly.py measure --shard "$SHARD" ${GPU:+--gpu}
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          GH_TOKEN: ${{ github.token }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v5
        with:
          name: nightly-${{ inputs.lane }}-${{ matrix.shard }}
          path: results/nightly
          overwrite: true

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
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: ci/setup.sh
      # Without a shard's artifact, the issue says so.
      - uses: actions/download-artifact@v6
        continue-on-error: true
        with:
          pattern: nightly-${{ inputs.lane }}-*
          merge-multiple: true
          path: results/nightly
      - run: ci/nightly.py conclude ${GPU:+--gpu} ${PUBLISH:+--publish} ${DAYS:+--gpu-days "$DAYS"}
        env:
          PUBLISH: >-
            ${{ (github.event_name == 'schedule' ||
            github.ref_name == github.event.repository.default_branch) && 'yes' || '' }}
          DAYS: ${{ vars.TARE_GPU_RUNNER != '' && '3' || '' }}
          GH_TOKEN: ${{ github.token }}
