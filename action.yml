name: kafka-headroom audit
description: Fails a pull request that would delete Kafka data, and points at the line.

inputs:
  paths:
    description: Files and folders to audit, one to a line.
    default: "."
  base:
    description: The Git revision to compare with. By default what a pull request is merged into; empty for none.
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
    # GitHub's own runners have these already.
    - id: missing
      shell: bash
      run: |
        command -v helm || echo "helm=true" >> "$GITHUB_OUTPUT"
        command -v kustomize || command -v kubectl || echo "kustomize=true" >> "$GITHUB_OUTPUT"
    - if: steps.missing.outputs.helm
      uses: azure/setup-helm@v4
    - if: steps.missing.outputs.kustomize
      uses: azure/setup-kubectl@v4
    - name: Audit
      shell: bash
      # Inputs go through variables, so that the shell never runs them.
      env:
        PATHS: ${{ inputs.paths }}
        BASE: ${{ inputs.base }}
        CONFIG: ${{ inputs.config }}
        BASELINE: ${{ inputs.baseline }}
        FAIL_ON: ${{ inputs.fail-on }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
      run: |
        has() { git rev-parse --quiet --verify --end-of-options "$1^{commit}" > /dev/null; }
        if [ -n "$BASE" ]; then
          commit="$(git rev-parse HEAD)"
          parents="$(git cat-file commit HEAD | sed -n '1,/^$/s/^parent //p' | wc -l)"
          if [ "$BASE" = "$PULL_BASE" ] && [ "$parents" -eq 2 ] && [ "$commit" != "$PULL_HEAD" ]; then
            # This is the merge commit. Its first parent can be newer than the base that the event names.
            has HEAD^1 || git fetch --quiet --depth=2 origin "$commit"
            BASE=HEAD^1
          else
            # The merge base needs the history.
            if [ "$(git rev-parse --is-shallow-repository)" = true ]; then git fetch --quiet --unshallow origin "$commit"; fi
            has "$BASE" || { git fetch --quiet --end-of-options origin "${BASE#origin/}" && BASE=FETCH_HEAD; }
          fi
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
