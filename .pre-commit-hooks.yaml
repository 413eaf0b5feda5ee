- id: plumbline
  name: Plumbline
  description: Review what is staged by your team's rules and, if PLUMBLINE_MODEL names one, with a model.
  entry: ci/pre-commit.sh
  language: script
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
