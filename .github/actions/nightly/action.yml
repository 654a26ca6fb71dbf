name: tare nightly
description: >-
  Measures the commit, bisects what got slower, stores the results, and keeps one issue open for as
  long as something is wrong.

inputs:
  build:
    description: The shell command that builds a revision. The default is CMake into ./build.
  options:
    description: Options of `tare-nightly measure`, such as --suite. Quoted as in a shell.
  gpu:
    description: If true, the GPU cases must run.
    default: "false"
  shard:
    description: K/N measures the Kth of N parts, and leaves the verdict to a later job.
  conclude:
    description: If true, this is that later job, and it measures nothing.
    default: "false"
  gpu-days:
    description: The issue tells when the GPU results are older than so many days.
  name:
    description: Keeps this job's results apart from other jobs'. The default is the matrix's values.
  submodules:
    description: If false, submodules are not fetched.
    default: "true"
  lfs:
    description: If false, Git LFS files are not fetched.
    default: "true"
  cache:
    description: If false, revisions are built in ~/.cache/tare, and not kept in GitHub's cache.
    default: "true"
  prefix:
    description: Where tare is already installed. Without it, the action gets its own.

# Paths come from the first step, since in a container `runner.temp` is the host's.
runs:
  using: composite
  steps:
    - id: prepare
      shell: bash
      env:
        BUILD: ${{ inputs.build }}
        GPU: ${{ inputs.gpu }}
        MATRIX: ${{ toJSON(matrix) }}
        NAME: ${{ inputs.name }}
        PREFIX: ${{ inputs.prefix }}
        SHARD: ${{ inputs.shard }}
        SOURCE: ${{ github.action_repository || github.repository }}
        GH_TOKEN: ${{ github.token }}
      run: '"$GITHUB_ACTION_PATH/../../../ci/action/prepare.sh"'

    - if: inputs.shard != '' && steps.prepare.outputs.artifacts != 'true'
      shell: bash
      run: echo 'Shards need artifacts, which this server does not take.' >&2 && exit 2

    - id: installed
      if: steps.prepare.outputs.installed == 'false'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.prefix }}
        key: ${{ steps.prepare.outputs.prefix-key }}

    - id: install
      if: steps.prepare.outputs.installed == 'false' && steps.installed.outputs.cache-hit != 'true'
      shell: bash
      env:
        PREFIX: ${{ steps.prepare.outputs.prefix }}
      run: '"$GITHUB_ACTION_PATH/../../../ci/setup.sh" "$PREFIX"'

    # Now and not at the job's end, where a regression would prevent it.
    - if: steps.install.outcome == 'success'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.prefix }}
        key: ${{ steps.prepare.outputs.prefix-key }}

    - id: checkout
      shell: bash
      env:
        COMMIT: ${{ github.sha }}
        TARGET: ""
        SUBMODULES: ${{ inputs.submodules }}
        LFS: ${{ inputs.lfs }}
        GH_TOKEN: ${{ github.token }}
      run: '"$GITHUB_ACTION_PATH/../../../ci/action/checkout.sh"'

    - id: builds
      if: inputs.conclude != 'true' && inputs.cache == 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.builds }}
        key: ${{ steps.prepare.outputs.builds-key }}
        restore-keys: ${{ steps.prepare.outputs.builds-key }}

    # The user's build sees these variables, so they have names that it does not use.
    - id: measure
      if: inputs.conclude != 'true'
      shell: bash
      env:
        TARE_ACTION_BUILD: ${{ inputs.build }}
        TARE_ACTION_CACHE: ${{ inputs.cache == 'true' && steps.prepare.outputs.builds || '' }}
        TARE_ACTION_GPU: ${{ inputs.gpu == 'true' && 'yes' || '' }}
        TARE_ACTION_NAME: ${{ steps.prepare.outputs.name }}
        TARE_ACTION_OUT: ${{ steps.prepare.outputs.out }}
        TARE_OPTIONS: ${{ inputs.options }}
        TARE_ACTION_SHARD: ${{ inputs.shard || '1/1' }}
        GH_TOKEN: ${{ github.token }}
      run: |
        source "$GITHUB_ACTION_PATH/../../../ci/action/credentials.sh"
        if [[ -n $TARE_ACTION_CACHE ]]; then export TARE_CACHE=$TARE_ACTION_CACHE; fi
        echo "shard=${TARE_ACTION_SHARD/\//-of-}" >>"$GITHUB_OUTPUT"
        tare-nightly measure --out="$TARE_ACTION_OUT" --name="$TARE_ACTION_NAME" \
          --build="$TARE_ACTION_BUILD" --shard="$TARE_ACTION_SHARD" ${TARE_ACTION_GPU:+--gpu}

    - if: ${{ !cancelled() && inputs.shard != '' && steps.measure.outcome != 'skipped' }}
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: nightly-${{ inputs.gpu == 'true' && 'gpu' || 'cpu' }}${{ steps.prepare.outputs.suffix }}-${{ steps.measure.outputs.shard }}
        path: ${{ steps.prepare.outputs.out }}
        overwrite: true

    # Without a shard's artifact, the issue says so.
    - if: inputs.conclude == 'true'
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      continue-on-error: true
      with:
        pattern: nightly-*-of-*
        merge-multiple: true
        path: ${{ steps.prepare.outputs.out }}

    # On another branch than the default one, this is a rehearsal.
    - if: ${{ !cancelled() && inputs.shard == '' && steps.checkout.outcome == 'success' }}
      shell: bash
      env:
        DAYS: ${{ inputs.gpu-days }}
        GPU: ${{ inputs.gpu == 'true' && 'yes' || '' }}
        NAME: ${{ steps.prepare.outputs.name }}
        OUT: ${{ steps.prepare.outputs.out }}
        PUBLISH: >-
          ${{ (github.event_name == 'schedule' ||
          github.ref_name == github.event.repository.default_branch) && 'yes' || '' }}
        GH_TOKEN: ${{ github.token }}
      run: >-
        tare-nightly conclude --out="$OUT" --name="$NAME" ${GPU:+--gpu}
        ${PUBLISH:+--publish} ${DAYS:+--gpu-days "$DAYS"}

    - id: keep
      if: ${{ !cancelled() && steps.builds.outcome == 'success' }}
      shell: bash
      env:
        BASE: ${{ steps.checkout.outputs.base }}
        BUILDS: ${{ steps.prepare.outputs.builds }}
        KEY: ${{ steps.prepare.outputs.builds-key }}
        OUT: ${{ steps.prepare.outputs.out }}
      run: '"$GITHUB_ACTION_PATH/../../../ci/action/keep_builds.sh"'

    - if: >-
        !cancelled() && steps.keep.outputs.key != '' &&
        steps.keep.outputs.key != steps.builds.outputs.cache-matched-key
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.builds }}
        key: ${{ steps.keep.outputs.key }}
