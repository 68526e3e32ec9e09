name: gitstate
description: Plan a pull request, reconcile a merge, run a preview or check for drift.
inputs:
  command:
    description: plan, diff, reconcile, apply, preview, destroy, drift or affected.
    required: true
  directory:
    description: The folder of gitstate.yaml, or of one project on each line.
    default: .
  all:
    description: true for every project in or below the folder, in dependency order.
    default: "false"
  environment:
    description: Required if the config declares any. A preview's is pr-NUMBER by default.
    default: ""
  parameters:
    description: A NAME=VALUE on each line, for --set.
    default: ""
  arguments:
    description: More arguments for the command, quoted as in a shell. No shell runs them.
    default: ""
  packages:
    description: More Python packages to install, such as a provider, with spaces between them.
    default: ""
  token:
    description: Writes the pull request's comment.
    default: ${{ github.token }}
outputs:
  changes:
    description: How many changes the plan has.
    value: ${{ steps.run.outputs.changes }}
  destroys:
    description: How many of them delete or replace an object.
    value: ${{ steps.run.outputs.destroys }}
  matrix:
    description: From affected. A matrix with project, environment, directory and stage.
    value: ${{ steps.run.outputs.matrix }}
  stages:
    description: From affected. A list of stages, each a list of matrices as JSON text, with at most 256 jobs in each.
    value: ${{ steps.run.outputs.stages }}
  any:
    description: From affected. true unless the matrix is empty, which GitHub refuses to expand.
    value: ${{ steps.run.outputs.any }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    # Without -I, Python would import from the working directory, which holds the pull request's files.
    - name: Install gitstate
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PACKAGES: ${{ inputs.packages }}
      run: |
        home="$RUNNER_TEMP/gitstate"
        read -r -a packages <<< "${PACKAGES//$'\n'/ }"
        if [ ! -e "$home/path/gitstate" ] || [ -n "$PACKAGES" ]; then
          # Off GitHub's own runners, this Python finds libpython only if it is told where.
          library="${PYTHON%/bin/*}/lib"
          export LD_LIBRARY_PATH="$library${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
          "$PYTHON" -I -m venv "$home"
          "$home/bin/python" -I -m pip install --quiet --disable-pip-version-check \
            --constraint "$GITHUB_ACTION_PATH/requirements-dev.lock" "${GITHUB_ACTION_PATH}[all]" "${packages[@]}"
          mkdir -p "$home/path"
          rm -f "$home/path/gitstate"
          {
            echo '#!/usr/bin/env bash'
            printf 'export LD_LIBRARY_PATH=%q%s\n' "$library" "\"\${LD_LIBRARY_PATH:+:\$LD_LIBRARY_PATH}\""
            printf 'exec %q "$@"\n' "$home/bin/gitstate"
          } > "$home/path/gitstate"
          chmod +x "$home/path/gitstate"
          echo "$home/path" >> "$GITHUB_PATH"
        fi
    - id: run
      name: Run gitstate
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        DIRECTORY: ${{ inputs.directory }}
        PARAMETERS: ${{ inputs.parameters }}
        ARGUMENTS: ${{ inputs.arguments }}
        GITSTATE_ALL: ${{ inputs.all }}
        GITSTATE_ENV: ${{ inputs.environment || env.GITSTATE_ENV }}
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        exec "$RUNNER_TEMP/gitstate/path/gitstate" ci -C "$DIRECTORY" \
          --parameters "$PARAMETERS" --arguments "$ARGUMENTS" -- "$COMMAND"
