# What `plumbline init` writes. To use it by hand, put your copy of Plumbline in place of git.example.com and COMMIT_ID.
# This workflow runs with secrets for anyone's pull request. That is safe only because it checks out the base, and
# Plumbline reads the change as git objects. Add no step that checks out, builds or runs the pull request, and do not
# pass --allow-linters.
name: Plumbline

on:
  pull_request_target:
    types: [opened, reopened, synchronize]

permissions:
  contents: read
  issues: write
  pull-requests: write
  statuses: write

concurrency:
  group: plumbline-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Fetch Plumbline
        run: |
          rm -rf .plumbline-action
          git init -q .plumbline-action
          git -C .plumbline-action fetch -q --depth 1 https://git.example.com/tools/plumbline.git COMMIT_ID
          git -C .plumbline-action checkout -q FETCH_HEAD
      - uses: ./.plumbline-action
        with:
          token: ${{ secrets.PLUMBLINE_TOKEN }}
          model: ${{ vars.PLUMBLINE_MODEL }}
          model-name: ${{ vars.PLUMBLINE_MODEL_NAME }}
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
          PLUMBLINE_API_KEY: ${{ secrets.PLUMBLINE_API_KEY }}
          CLAUDE_CODE_OAUTH_TOKEN: ${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }}
