rules:
  - id: builtin/commented-out-code
    name: Code is commented out
    priority: P2
    category: maintainability
    languages: [typescript, python, go, java]
    scope: ["!example", "!examples", "!docs", "!*.config.*", "!conf.{py,go}", "!doc.{py,go}"]
    # Only the first line of a run of comments: code that follows prose is usually an example.
    triggers:
      - type: ast-match
        rule:
          kind: comment
          regex: &statement ^(?://|#)[ \t]*(?:(?:const|let|var) [\w{}\[\], ]+ = .+|[\w.]+(?:, \w+)* := .+|(?:await |return |defer )?[A-Za-z_][A-Za-z0-9_.]*\(.*\);?|(?:if|for|while) (?:\(.*\)|.*[=<>!].*) ?\{|(?:if|for|while|with) .*[=<>(.].*:|(?:[A-Z][\w<>, ]* )?[\w.]+ = (?:.*;|(?:new |await )?[\w.]+\(.*\))|import .+;|from [\w.]+ import \w.*) *$
          not:
            any:
              - follows: { kind: comment }
              # Markers such as TODO(name), costs such as O(n), and sentences that open with a call.
              - regex: &prose ^(?://|#)\s*(?:(?:[A-Z]+|[Nn]ote|todo|fixme)\(|[\w.]+\([^()]*\):? +[A-Za-z=-])
      - type: ast-match
        rule:
          kind: line_comment
          regex: *statement
          not: { any: [{ follows: { kind: line_comment } }, { regex: *prose }] }
    actions:
      - type: comment
        content: >-
          Code in a comment is never compiled or tested, and readers cannot tell whether it should come back.
          Delete it: version control keeps it.
    examples:
      flagged:
        - { path: a.ts, code: "// const total = sum(items);\n// render(total);" }
        - { path: a.py, code: "# total = add_tax(total)" }
        - { path: a.go, code: "func f() {\n\t// if err != nil {\n\t// }\n}" }
        - { path: A.java, code: "class A { void f() {\n// cache.clear();\n} }" }
      allowed:
        - { path: a.ts, code: "// For example:\n// const total = sum(items);" }
        - { path: a.py, code: "# if the cart is empty, skip the tax" }
        - { path: a.go, code: "// Total returns the sum (with tax).\nfunc Total() {}" }
        - { path: a.py, code: "# TODO(ana)\nsort(items)  # O(n log n)" }
        - { path: a.ts, code: "// close() also flushes (since version 2)" }
        - { path: A.java, code: "class A {} // 0 = off" }
