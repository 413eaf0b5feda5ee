# What `plumbline init` writes. To use it by hand, put your copy of Plumbline in place of git.example.com and COMMIT_ID.
# Reviews every merge request that has changed, forks' too. It runs on a schedule from the default branch, and reads
# each change as git objects. Do not pass --allow-linters.
plumbline-sweep:
  image: node:26-trixie
  needs: []
  inherit:
    default: [tags]
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  resource_group: plumbline-sweep
  timeout: 1 hour
  variables:
    GIT_STRATEGY: none
  cache:
    key: plumbline-sweep
    paths: [.plumbline/data]
    when: always
  script:
    - |
      if [ -z "${GITLAB_TOKEN:-}" ]; then
        echo "GITLAB_TOKEN is not set, and CI_JOB_TOKEN cannot post. Add an access token with the api scope as a CI variable that this pipeline gets." >&2
        exit 2
      fi
    - |
      tool=$(mktemp -d)
      git init -q "$tool"
      git -C "$tool" fetch -q --depth 1 https://git.example.com/tools/plumbline.git COMMIT_ID
      git -C "$tool" checkout -q FETCH_HEAD
      sh "$tool/ci/install.sh"
    - export PATH="$PATH:$tool/.tools/claude/node_modules/.bin"
    - node "$tool/dist/cli.js" sweep --repos "$CI_PROJECT_PATH" --data-dir .plumbline/data
  allow_failure:
    exit_codes: 3 # Something was left for the next sweep.
