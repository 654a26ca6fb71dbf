# The CPU and the GPU cases go apart, so that a GPU runner that is offline holds nothing up.
name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: write
  issues: write

jobs:
  cpu:
    uses: ./.github/workflows/nightly-lane.yml
    with:
      lane: cpu
      runner: ubuntu-24.04
      shards: "[1, 2]"

  gpu:
    if: vars.TARE_GPU_RUNNER != ''
    uses: ./.github/workflows/nightly-lane.yml
    with:
      lane: gpu
      runner: ${{ vars.TARE_GPU_RUNNER }}
      shards: "[1]"
