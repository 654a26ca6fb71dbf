name: tare
description: >-
  On pull_request, compares the branch with its merge base and fails on a regression. On
  workflow_run, posts the comment for that run.

inputs:
  build:
    description: The shell command that builds a revision. The default is CMake into ./build.
  options:
    description: Options of `tare compare`, such as --suite and --threshold. Quoted as in a shell.
  gpu:
    description: If true, the GPU cases must run. Refused for a fork.
    default: "false"
  comment:
    description: If false, a workflow_run job posts the comment. For a fork it always has to.
    default: "true"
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
    - if: github.event_name != 'pull_request' && github.event_name != 'workflow_run'
      shell: bash
      run: echo 'This action runs on pull_request and workflow_run only.' >&2 && exit 2

    - id: prepare
      shell: bash
      env:
        BUILD: ${{ inputs.build }}
        GPU: ${{ inputs.gpu }}
        MATRIX: ${{ toJSON(matrix) }}
        NAME: ${{ inputs.name }}
        PREFIX: ${{ inputs.prefix }}
        SHARD: ""
        SOURCE: ${{ github.action_repository || github.repository }}
        GH_TOKEN: ${{ github.token }}
      run: '"$GITHUB_ACTION_PATH/../../../ci/action/prepare.sh"'

    - if: github.event_name == 'workflow_run' && steps.prepare.outputs.artifacts != 'true'
      shell: bash
      run: echo 'A second workflow needs artifacts, which this server does not take.' >&2 && exit 2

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

    # For workflow_run there is no commit, and nothing is checked out.
    - id: checkout
      shell: bash
      env:
        COMMIT: ${{ github.event.pull_request.head.sha }}
        TARGET: ${{ github.event.pull_request.base.ref }}
        SUBMODULES: ${{ inputs.submodules }}
        LFS: ${{ inputs.lfs }}
        GH_TOKEN: ${{ github.token }}
      run: '"$GITHUB_ACTION_PATH/../../../ci/action/checkout.sh"'

    - id: builds
      if: github.event_name == 'pull_request' && inputs.cache == 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.builds }}
        key: ${{ steps.prepare.outputs.builds-key }}
        restore-keys: ${{ steps.prepare.outputs.builds-key }}

    # The user's build sees these variables, so they have names that it does not use.
    - id: measure
      if: github.event_name == 'pull_request'
      shell: bash
      env:
        TARE_ACTION_BUILD: ${{ inputs.build }}
        TARE_ACTION_CACHE: ${{ inputs.cache == 'true' && steps.prepare.outputs.builds || '' }}
        TARE_ACTION_GPU: ${{ inputs.gpu == 'true' && 'yes' || '' }}
        TARE_ACTION_NAME: ${{ steps.prepare.outputs.name }}
        TARE_ACTION_OUT: ${{ steps.prepare.outputs.out }}
        TARE_OPTIONS: ${{ inputs.options }}
      run: |
        source "$GITHUB_ACTION_PATH/../../../ci/action/credentials.sh"
        if [[ -n $TARE_ACTION_CACHE ]]; then export TARE_CACHE=$TARE_ACTION_CACHE; fi
        tare-pull-request measure --out="$TARE_ACTION_OUT" --name="$TARE_ACTION_NAME" \
          --build="$TARE_ACTION_BUILD" ${TARE_ACTION_GPU:+--gpu}

    - if: >-
        !cancelled() && steps.measure.outcome != 'skipped' &&
        steps.prepare.outputs.artifacts == 'true'
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: tare-${{ inputs.gpu == 'true' && 'gpu' || 'cpu' }}${{ steps.prepare.outputs.suffix }}
        path: ${{ steps.prepare.outputs.out }}
        overwrite: true

    # Apart from the workspace, since a fork decides what is in it. Without it, the comment says so.
    - if: github.event_name == 'workflow_run'
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      continue-on-error: true
      with:
        pattern: tare-*
        merge-multiple: true
        path: ${{ steps.prepare.outputs.out }}
        run-id: ${{ github.event.workflow_run.id }}
        github-token: ${{ github.token }}

    - if: >-
        !cancelled() && steps.checkout.outcome == 'success' &&
        (github.event_name == 'workflow_run' || inputs.comment == 'true' &&
        github.event.pull_request.head.repo.full_name == github.repository)
      shell: bash
      env:
        NAME: ${{ steps.prepare.outputs.name }}
        OUT: ${{ steps.prepare.outputs.out }}
        GH_TOKEN: ${{ github.token }}
      run: tare-pull-request comment --out="$OUT" --name="$NAME"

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
