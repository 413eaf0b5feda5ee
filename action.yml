name: Plumbline
description: Review a pull request by your team's rules and for real defects, and post the result.
branding:
  icon: check-circle
  color: blue

inputs:
  token:
    description: Reads the pull request and posts. Needs contents read, pull-requests write and statuses write.
    default: ${{ github.token }}
  model:
    description: provider/name, claude-code, or an endpoint's URL. Its key goes in `env`. With none, only rules run.
    default: ""
  model-name:
    description: The model to ask an endpoint for.
    default: ""
  claude-code-oauth-token:
    description: For `model` claude-code, from `claude setup-token`. CLAUDE_CODE_OAUTH_TOKEN in `env` works too.
    default: ""
  pull-request:
    description: A number or URL. Defaults to the event's pull request.
    default: ""
  instance:
    description: Keeps this step's comments and status apart from those of another Plumbline step.
    default: ""
  args:
    description: More flags for `plumbline review`, split at white space. Quotes have no meaning.
    default: ""

outputs:
  report:
    description: The path of the JSON report.
    value: ${{ steps.review.outputs.report }}

runs:
  using: composite
  steps:
    - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
      with:
        node-version: 26
        package-manager-cache: false

    - name: Install Plumbline
      shell: bash
      env:
        ACTION_PATH: ${{ github.action_path }}
        PLUMBLINE_MODEL: ${{ inputs.model || env.PLUMBLINE_MODEL }}
      run: sh "$ACTION_PATH/ci/install.sh"

    - id: answers
      name: Restore the model's earlier answers
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ runner.temp }}/plumbline/cache/answers
        key: plumbline-${{ inputs.pull-request || github.event.pull_request.number || github.event.issue.number }}-${{ inputs.instance }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: plumbline-${{ inputs.pull-request || github.event.pull_request.number || github.event.issue.number }}-${{ inputs.instance }}-

    - name: Say why a fork gets no model
      if: github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name != github.repository
      shell: bash
      run: echo "::notice title=Plumbline::A fork's pull request receives no secrets and a read-only token, whatever the workflow's permissions say. For a full review, use the workflow for forks in Plumbline's docs/ci.md."

    - id: review
      name: Review and post
      shell: bash
      env:
        ACTION_PATH: ${{ github.action_path }}
        ARGS: ${{ inputs.args }}
        GITHUB_TOKEN: ${{ inputs.token }}
        CLAUDE_CODE_OAUTH_TOKEN: ${{ inputs.claude-code-oauth-token || env.CLAUDE_CODE_OAUTH_TOKEN }}
        PLUMBLINE_MODEL: ${{ inputs.model || env.PLUMBLINE_MODEL }}
        PLUMBLINE_MODEL_NAME: ${{ inputs.model-name || env.PLUMBLINE_MODEL_NAME }}
        PLUMBLINE_INSTANCE: ${{ inputs.instance }}
        PLUMBLINE_PR: ${{ inputs.pull-request }}
      run: |
        read -r -d '' -a flags <<<"$ARGS" || true
        folder="$RUNNER_TEMP/plumbline"
        mkdir -p "$folder/cache/answers"
        echo "report=$folder/report.json" >>"$GITHUB_OUTPUT"
        sh "$ACTION_PATH/ci/review.sh" "$folder/report.json" "$folder/cache" "${flags[@]}"

    # actions/cache alone would save nothing after a blocking finding, or once a newer push cancels the run.
    - name: Keep the model's answers
      if: always() && steps.review.outputs.report && steps.answers.outputs.cache-primary-key
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ runner.temp }}/plumbline/cache/answers
        key: ${{ steps.answers.outputs.cache-primary-key }}
