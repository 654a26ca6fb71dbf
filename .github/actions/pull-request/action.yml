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

runs:
  using: composite
  steps:
    - if: github.event_name != 'pull_request' && github.event_name != 'workflow_run'
      shell: bash
      run: echo 'This action runs on pull_request and workflow_run only.' >&2 && exit 2

    # For workflow_run the ref is empty, which gives the default branch.
    - uses: actions/checkout@v5
      with:
        ref: ${{ github.event.pull_request.head.sha }}
        fetch-depth: ${{ github.event_name == 'pull_request' && '0' || '1' }}
        persist-credentials: false
        clean: false

    - shell: bash
      run: '"$GITHUB_ACTION_PATH/../../../ci/setup.sh"'

    - id: measure
      if: github.event_name == 'pull_request'
      shell: bash
      env:
        BUILD: ${{ inputs.build }}
        GPU: ${{ inputs.gpu == 'true' && 'yes' || '' }}
        TARE_OPTIONS: ${{ inputs.options }}
      run: >-
        "$GITHUB_ACTION_PATH/../../../ci/pull_request.py" measure --out "$RUNNER_TEMP/tare"
        --build="$BUILD" ${GPU:+--gpu}

    - if: ${{ !cancelled() && steps.measure.outcome != 'skipped' }}
      uses: actions/upload-artifact@v5
      with:
        name: tare-${{ inputs.gpu == 'true' && 'gpu' || 'cpu' }}
        path: ${{ runner.temp }}/tare
        overwrite: true

    # Apart from the checkout, since a fork decides what is in it. Without it, the comment says so.
    - if: github.event_name == 'workflow_run'
      uses: actions/download-artifact@v6
      continue-on-error: true
      with:
        pattern: tare-*
        merge-multiple: true
        path: ${{ runner.temp }}/tare
        run-id: ${{ github.event.workflow_run.id }}
        github-token: ${{ github.token }}

    - if: >-
        !cancelled() && (github.event_name == 'workflow_run' ||
        github.event_name == 'pull_request' && inputs.comment == 'true' &&
        github.event.pull_request.head.repo.full_name == github.repository)
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
      run: '"$GITHUB_ACTION_PATH/../../../ci/pull_request.py" comment --out "$RUNNER_TEMP/tare"'
