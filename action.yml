name: nox
description: Verify a change in a sandbox, or have a second agent review it and rerun every defect it claims.
branding:
  icon: check-circle
  color: gray-dark

inputs:
  command:
    description: "`verify` (no model), `review`, or `merge` to join the reports of a sharded review."
    default: verify
  base:
    description: The branch or commit to compare with. By default, the base of the pull request or push.
  harness:
    description: The reviewers, as `name` or `name:model`, with spaces or commas between them.
  stage:
    description: The stages of the review, with commas between them.
    default: bugs
  execute:
    description: "`true` lets reviewers run the code. Refused for a pull request from a fork."
    default: "false"
  shard:
    description: This job's share of the runs, as `i/n`.
  fail-on:
    description: The findings that fail the job (`block`, `high`, `warn`, `suggest`, `proven`, `regression`), or `never`.
    default: proven
  config:
    description: The text of a user-level nox.toml. Name an API key's variable here, in `pass_env`.
  args:
    description: More arguments for nox, one to a line. Refused for the review of a pull request from a fork.
  reports:
    description: For `merge`, the folder that holds the shards' reports.
    default: nox-reports

outputs:
  report:
    description: The path of the JSON report of `review` or `merge`.
    value: ${{ steps.nox.outputs.report }}
  sarif:
    description: The path of the same report as SARIF.
    value: ${{ steps.nox.outputs.sarif }}
  html:
    description: The path of the same report as one page.
    value: ${{ steps.nox.outputs.html }}

runs:
  using: composite
  steps:
    - if: inputs.command != 'merge'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/ci/enable-bubblewrap"'
    - id: nox
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/ci/action"'
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_HARNESS: ${{ inputs.harness }}
        INPUT_STAGE: ${{ inputs.stage }}
        INPUT_EXECUTE: ${{ inputs.execute }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_REPORTS: ${{ inputs.reports }}
        GIVEN_BASE: ${{ inputs.base || github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        PUSHED_OVER: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        PULL_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
