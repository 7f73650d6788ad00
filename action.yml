name: nox
description: Verify a change in a sandbox, or have a second agent review it and rerun every defect it claims.
branding:
  icon: check-circle
  color: gray-dark

inputs:
  command:
    description: "`verify` (no model), `review`, `merge` to join a sharded review, or `comment` to post other jobs' reports."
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
    description: For `review` and `merge`, the findings that fail the job (`block`, `high`, `warn`, `suggest`, `proven`, `regression`), or `never`.
    default: proven
  config:
    description: The text of a user-level nox.toml. Name an API key's variable here, in `pass_env`.
  key-outside:
    description: "`true` keeps the API key of claude, codex or gemini outside the sandbox, where that works. `false` hands it to the harness."
    default: "true"
  args:
    description: More arguments for nox, one to a line. Refused for the review of a pull request from a fork.
  reports:
    description: For `merge` and `comment`, the folder that holds the other jobs' reports.
    default: nox-reports
  comment:
    description: "`auto` comments on the pull request if the token may, `true` fails the job if it cannot, and `false` never does."
    default: auto
  token:
    description: The token that reads waivers and posts comments. It is kept from the change's code and the harnesses.
    default: ${{ github.token }}

outputs:
  report:
    description: The path of the JSON report.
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
    - id: prepare
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/ci/action" prepare'
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_STAGE: ${{ inputs.stage }}
        INPUT_EXECUTE: ${{ inputs.execute }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
        JOB_TOKEN: ${{ github.token }}
        PUSHED_OVER: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
        QUEUE_REF: ${{ github.event.merge_group.head_ref }}
        COMMENTED_PULL: ${{ github.event.issue.pull_request && github.event.issue.number }}
        PULL_NUMBER: ${{ github.event.pull_request.number }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_BASE_BRANCH: ${{ github.event.pull_request.base.ref }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        PULL_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
    - if: inputs.command == 'verify' || inputs.command == 'review'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/ci/enable-bubblewrap"'
    # The change's code and the harnesses run in this step, so it must never be given a token.
    - id: nox
      if: inputs.command != 'comment'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/ci/action" judge'
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_HARNESS: ${{ inputs.harness }}
        INPUT_STAGE: ${{ inputs.stage }}
        INPUT_EXECUTE: ${{ inputs.execute }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_KEY_OUTSIDE: ${{ inputs.key-outside }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_REPORTS: ${{ inputs.reports }}
        RANGE: ${{ steps.prepare.outputs.range }}
        WAIVE: ${{ steps.prepare.outputs.waive }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
    - if: ${{ !cancelled() && steps.prepare.outputs.post == 'true' }}
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/ci/action" post'
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_HARNESS: ${{ inputs.harness }}
        INPUT_STAGE: ${{ inputs.stage }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_REPORTS: ${{ inputs.reports }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_EXECUTE: ${{ inputs.execute }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
        JUDGED: ${{ steps.nox.outcome }}
        JOB_INDEX: ${{ strategy.job-index }}
        REPORT: ${{ steps.nox.outputs.report }}
        JUDGED_HEAD: ${{ steps.prepare.outputs.head }}
        PULL_NUMBER: ${{ steps.prepare.outputs.number }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        PULL_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
