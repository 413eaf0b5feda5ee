# What `plumbline init` writes. To use it by hand, put your copy of Plumbline in place of git.example.com and COMMIT_ID.
# Do not name the job "plumbline": GitLab would take the commit status of that name for a retry of it.
plumbline-review:
  image: node:26-trixie
  needs: []
  inherit:
    default: [tags]
  rules:
    # A fork's pipeline has none of this project's variables.
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID
  interruptible: true
  resource_group: plumbline-$CI_MERGE_REQUEST_IID
  timeout: 30 minutes
  variables:
    # Plumbline fetches the commits itself. With no checkout, a change cannot put files in the cache's folder.
    GIT_STRATEGY: none
  cache:
    key: plumbline-$CI_MERGE_REQUEST_IID
    paths: [.plumbline/cache/answers]
    when: always
  script:
    - rm -f .plumbline/report.json .plumbline/code-quality.json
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
    - sh "$tool/ci/review.sh" .plumbline/report.json .plumbline/cache --also codequality:.plumbline/code-quality.json
  artifacts:
    when: always
    expire_in: 30 days
    paths: [.plumbline/report.json]
    reports:
      codequality: .plumbline/code-quality.json
