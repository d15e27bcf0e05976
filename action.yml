name: profcc coverage
description: Build and test with coverage that survives crashes, write a summary, and apply thresholds.
inputs:
  command:
    description: The shell command that configures, builds and tests. CC, CXX and cargo go through profcc.
    required: true
  fail-under:
    description: The least share of all lines that has to run, in percent.
    default: ""
  fail-under-changed:
    description: The same for the lines that a pull request changes. It needs a checkout with fetch-depth 0.
    default: ""
  base:
    description: The commit that the change is compared with. With fail-under-changed, the default is the pull request's base.
    default: ""
  folder:
    description: Where the pages, coverage.info, coverage.xml and summary.md go.
    default: coverage
  package:
    description: The path or address of profcc's tarball. Without one, profcc is built from this action's source.
    default: ""
runs:
  using: composite
  steps:
    - shell: bash
      env:
        PACKAGE: ${{ inputs.package }}
      run: |
        "$GITHUB_ACTION_PATH/ci/set-up" "$RUNNER_TEMP/profcc" "$PACKAGE"
        echo "$RUNNER_TEMP/profcc/bin" >> "$GITHUB_PATH"
    - shell: bash
      env:
        COVERAGE_COMMAND: ${{ inputs.command }}
        COVERAGE_FOLDER: ${{ inputs.folder }}
        COVERAGE_FAIL_UNDER: ${{ inputs.fail-under }}
        COVERAGE_FAIL_UNDER_CHANGED: ${{ inputs.fail-under-changed }}
        COVERAGE_BASE: ${{ inputs.base || inputs.fail-under-changed && github.event.pull_request.base.sha || '' }}
      run: COVERAGE_SUMMARY=$GITHUB_STEP_SUMMARY "$GITHUB_ACTION_PATH/ci/cover"
