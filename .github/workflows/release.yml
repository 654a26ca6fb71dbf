# Attaches the archive and the wheel to a tag. The main branch's go to the pre-release `edge`, so
# that actions which follow that branch need not build tare.
name: Release

on:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

concurrency: tare-release-${{ github.ref }}

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: {image: "mambaorg/micromamba:debian12-slim", options: --user root}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: scripts/package.sh
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ matrix.runner }}
          path: build/package/dist

  attach:
    needs: package
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          merge-multiple: true
          path: dist
      - env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
          TAG: ${{ github.ref_type == 'tag' && github.ref_name || 'edge' }}
        run: |
          if [[ $TAG == edge ]]; then
            gh release delete edge --cleanup-tag --yes || true
            gh release create edge dist/* --prerelease --target "$GITHUB_SHA" --notes "The latest of main"
          else
            gh release upload "$TAG" dist/* --clobber || gh release create "$TAG" dist/* --generate-notes
          fi
