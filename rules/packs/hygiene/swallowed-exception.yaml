rules:
  - id: builtin/swallowed-exception
    name: An error is caught and dropped
    priority: P2
    category: correctness
    languages: [typescript, python, go, java]
    scope:
      - "!{test,tests,__tests__,testdata,e2e,example,examples}"
      - "!*.{test,spec}.*"
      - "!{*_test.go,*_test.py,test_*.py,tests.py,conftest.py,*Test.java,*IT.java}"
    # A comment in the handler shows that the silence is meant, and a failed clean-up is usually of no interest.
    triggers:
      - type: ast-match
        rule:
          regex: ^catch$
          inside:
            kind: catch_clause
            regex: '\{\s*\}$'
            not:
              any:
                - regex: '^catch\s*\([^)]*\b(?:_\w*|ignored?|expected|unused|NumberFormatException)\b'
                - follows: &clean-up
                    stopBy: end
                    regex: '(?i)(?:close|destroy|dispose|disconnect|kill|terminate|unlink|remove|delete|cancel|stop|shutdown|quit|release|rollback|sleep|\brm)\w*\('
      - type: ast-match
        rule:
          kind: pass_statement
          regex: ^pass$
          inside:
            kind: block
            regex: ^pass$
            inside:
              kind: except_clause
              regex: '^except(?: +(?:Base)?Exception(?: as \w+)?)? *:\s*pass$'
              not: { follows: *clean-up }
      - type: ast-match
        rule:
          kind: binary_expression
          regex: ^err != nil$
          inside:
            kind: if_statement
            has: { field: consequence, kind: block, regex: '^\{\s*\}$' }
            not: { has: { field: alternative, regex: "." } }
    actions:
      - type: comment
        content: >-
          A failure here leaves no trace, and the code goes on as if it had worked. Handle, log or pass on the error,
          or say in a comment why it is safe to drop.
    examples:
      flagged:
        - { path: a.ts, code: "try { await save(order); } catch (error) {}" }
        - { path: a.js, code: "try {\n  save(order);\n} catch {\n}" }
        - { path: a.py, code: "try:\n    save(order)\nexcept Exception:\n    pass\n" }
        - { path: a.go, code: "func f() {\n\tif err := save(order); err != nil {\n\t}\n}" }
        - { path: A.java, code: "class A { void f() { try { save(order); } catch (IOException e) { } } }" }
      allowed:
        - { path: a.ts, code: "try { load(); } catch { /* The cache is optional. */ }" }
        - { path: a.ts, code: "try { socket.close(); } catch {}" }
        - { path: a.test.ts, code: "try { save(order); } catch {}" }
        - { path: a.py, code: "try:\n    import ujson\nexcept ImportError:\n    pass\n" }
        - { path: a.py, code: "try:\n    load()\nexcept Exception:\n    pass  # The cache is optional.\n" }
        - { path: a.go, code: "func f() error {\n\tif err != nil {\n\t\treturn err\n\t}\n}" }
        - { path: A.java, code: "class A { void f() { try { load(); } catch (IOException ignored) { } } }" }
