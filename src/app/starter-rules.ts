/** What `init` writes. It is valid as it stands, and its one rule is in shadow mode, so it changes no verdict. */
export const STARTER_RULES = `# The team's review rules. Secrets, .env and key files, and conflict markers block with no rule here.
#   plumbline rules test                 run each rule's examples
#   plumbline rules backtest             see what the rules would have said of past commits
#   plumbline rules import AGENTS.md     have a model draft rules from your guidelines

settings:
  language: en
  # exclude: ["docs/**"]                  # kept from the model
  # checks: ["npm run lint", "npm test"]  # what a fix must pass

rules:
  - id: no-sleep-in-tests
    name: A test waits for a fixed time
    priority: P2
    mode: shadow # counted but not shown; delete this line to enforce the rule
    scope: ["**/test_*.py", "**/*_test.py", "**/*_test.go", "**/*Test.java"]
    triggers:
      - type: ast-match
        pattern: ["time.sleep($$$)", "time.Sleep($$$)", "Thread.sleep($$$)"]
    actions:
      # With a model, a question can spare the exceptions. Yes means that the rule is broken.
      # - type: llm-query
      #   prompt: Does the test sleep in place of waiting for a condition?
      - type: comment
        content: A fixed wait makes \`{{symbol}}\` slow, and flaky on a busy machine. Wait for the condition itself.
      # - type: block
    examples:
      flagged:
        - { path: test_jobs.py, code: "def test_job():\\n    time.sleep(5)" }
      allowed:
        - { path: test_jobs.py, code: "def test_job():\\n    job.wait(timeout=5)" }
`;
