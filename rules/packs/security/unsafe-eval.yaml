rules:
  - id: builtin/unsafe-eval
    name: A string is run as code
    priority: P1
    category: security
    languages: [typescript, python, java]
    scope:
      - "!{test,tests,__tests__,testdata,e2e,example,examples}"
      - "!*.{test,spec}.*"
      - "!{*_test.go,*_test.py,test_*.py,tests.py,conftest.py,*Test.java,*IT.java}"
    triggers:
      - type: ast-match
        rule:
          kind: identifier
          regex: ^(?:eval|exec)$
          inside: { kind: call, field: function }
          precedes: &computed
            has:
              nthChild: 1
              not: { kind: string, not: { has: { regex: '^\{.+\}$' } } }
      - type: ast-match
        rule:
          kind: identifier
          regex: ^eval$
          inside: { kind: call_expression, field: function }
          precedes: *computed
      - type: ast-match
        rule:
          regex: ^new$
          inside:
            kind: new_expression
            regex: '^new Function\('
            has: { field: arguments, has: { regex: '^[\w`]' } }
      - type: ast-match
        rule:
          kind: identifier
          regex: ^eval$
          inside: { kind: method_invocation, regex: '^\w*[eE]ngine\.eval\(\s*(?:[a-z]|".*"\s*\+\s*[a-z])' }
    actions:
      - type: comment
        content: >-
          Whoever can influence this string can run any code in this process.
          Read it with a parser for data, or look the operation up in a table.
    examples:
      flagged:
        - { path: a.js, code: "const options = eval('(' + text + ')')" }
        - { path: a.ts, code: "const test = new Function('row', condition)" }
        - { path: a.py, code: "options = eval(request.args['options'])" }
        - { path: a.py, code: "exec(f'x = {value}')" }
        - { path: A.java, code: "class A { Object f() { return engine.eval(formula); } }" }
      allowed:
        - { path: a.js, code: "eval('require'); page.$eval(selector, read); new Function('return this')" }
        - { path: a.py, code: "model.eval()\noptions = ast.literal_eval(text)" }
        - { path: A.java, code: "class A { Object f() { return redis.eval(script); } }" }
