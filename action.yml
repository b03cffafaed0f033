name: kafka-headroom audit
description: Fails a pull request that would delete Kafka data, and points at the line.

inputs:
  paths:
    description: Files and folders to audit, one to a line.
    default: "."
  base:
    description: The Git revision to compare with. By default a pull request's base; empty for none.
    default: ${{ github.event.pull_request.base.sha }}
  config:
    description: The settings file.
  baseline:
    description: A file of accepted findings, from --write-baseline.
  fail-on:
    description: never, warning or error. By default the settings file decides, and else it is error.

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install kafka-headroom
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/kafka-headroom"
        "$RUNNER_TEMP/kafka-headroom/bin/pip" install --quiet --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
    - name: Audit
      shell: bash
      # Inputs go through variables, so that the shell never runs them.
      env:
        PATHS: ${{ inputs.paths }}
        BASE: ${{ inputs.base }}
        CONFIG: ${{ inputs.config }}
        BASELINE: ${{ inputs.baseline }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        if [ -n "$BASE" ] && ! git rev-parse --quiet --verify --end-of-options "$BASE^{commit}" > /dev/null; then
          git fetch --quiet --depth=1 --end-of-options origin "${BASE#origin/}"
          BASE=FETCH_HEAD
        fi
        paths=()
        while IFS= read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<< "$PATHS"
        audit() {
          "$RUNNER_TEMP/kafka-headroom/bin/kafka-headroom" audit ${BASE:+--base "$BASE"} ${CONFIG:+--config "$CONFIG"} \
            ${BASELINE:+--baseline "$BASELINE"} ${FAIL_ON:+--fail-on "$FAIL_ON"} --format "$1" -- "${paths[@]}"
        }
        audit markdown >> "$GITHUB_STEP_SUMMARY" 2> /dev/null || true
        audit github
