rules:
  - id: builtin/focused-test
    name: A focused test switches off the others
    priority: P1
    category: testing
    languages: [typescript, python, go]
    triggers:
      - type: ast-match
        rule:
          kind: member_expression
          regex: ^(?:it|test|describe|suite|context|specify|QUnit|module)(?:\.(?:describe|concurrent|serial|test|module))*\.only(?:\.each)?$
          inside: { kind: call_expression, field: function }
      - type: ast-match
        rule:
          kind: identifier
          regex: ^(?:fit|fdescribe|FIt|FDescribe|FContext|FWhen|FEntry|FDescribeTable)$
          inside: { kind: call_expression, field: function, regex: '^\w+\(\s*["''`].*["''`],' }
      - type: ast-match
        rule: { kind: decorator, regex: '^@pytest\.mark\.only$' }
    actions:
      - type: comment
        content: The runner skips the other tests while this one has the focus, and still passes. Remove the focus.
    examples:
      flagged:
        - { path: a.test.ts, code: "it.only('adds', () => {})" }
        - { path: a.spec.js, code: "test.describe.only('cart', () => {})" }
        - { path: a.spec.js, code: "fdescribe('cart', () => {})" }
        - { path: a_test.go, code: 'var _ = FDescribe("cart", func() {})' }
        - { path: test_a.py, code: "@pytest.mark.only\ndef test_adds():\n    pass" }
      allowed:
        - { path: a.test.ts, code: "// it.only('adds', () => {})\nit('finds it.only(', () => {})" }
        - { path: a.ts, code: "Children.only(children); fit(points, 3)" }
        - { path: a.py, code: "User.objects.only('name')" }
