rules:
  - id: builtin/secret
    name: A credential is committed
    priority: P0
    category: security
    triggers:
      - type: secret
    actions:
      - type: comment
        content: >-
          This looks like a real credential ({{kind}}). Rotate it, because deleting the line leaves it in the history,
          and read the new one from the environment or a secret store.
      - type: block
    examples:
      # There is no flagged example, which scanners would take for a leak.
      allowed:
        - path: src/database.py
          code: DATABASE = os.environ["DATABASE_URL"]

  - id: builtin/secret-file
    name: An environment or key file is committed
    priority: P0
    category: security
    triggers:
      - type: secret
        find: files
    actions:
      - type: comment
        content: >-
          Take `{{path}}` out of version control and add it to `.gitignore`. Rotate every credential in it, because
          deleting the file leaves it in the history.
      - type: block
    examples:
      flagged:
        - { path: .env, code: "DB_PASSWORD=orders" }
        - { path: deploy/id_rsa, code: "key" }
      allowed:
        - { path: .env.example, code: "DB_PASSWORD=" }
        - { path: deploy/id_rsa.pub, code: "key" }
        - { path: .env, before: "DB_PASSWORD=orders" }
