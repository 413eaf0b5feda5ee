rules:
  - id: builtin/new-todo
    name: A to-do names no ticket
    priority: info
    category: maintainability
    languages: [typescript, python, go, java]
    triggers:
      - type: ast-match
        rule:
          kind: comment
          regex: &marker ^(?://|/\*+|#) *(?:TODO|FIXME)\b.*$
          not: &tracked { regex: '#\d|https?://|\b[A-Z]{2,}-\d' }
      - type: ast-match
        rule: { any: [{ kind: line_comment }, { kind: block_comment }], regex: *marker, not: *tracked }
    actions:
      - type: comment
        content: Work that is noted only in a comment tends to be forgotten. Do it now, or link a ticket.
    examples:
      flagged:
        - { path: a.ts, code: "// TODO: check the user's role" }
        - { path: a.py, code: "limit = 10  # FIXME read this from the settings" }
        - { path: a.go, code: "// TODO retry\nfunc f() {}" }
        - { path: A.java, code: "class A { /* TODO: close the stream */ }" }
      allowed:
        - { path: a.ts, code: "// TODO(#412): check the user's role\nconst state = 'TODO';" }
        - { path: a.go, code: "func f() { run(context.TODO()) }" }
        - { path: A.java, code: "class A {} // TODO SHOP-88 close the stream" }
