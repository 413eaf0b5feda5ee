rules:
  - id: builtin/debug-output
    name: Debug output is left in the code
    priority: P2
    category: maintainability
    languages: [typescript, python, go, java]
    scope:
      - "!{test,tests,__tests__,testdata,e2e,example,examples}"
      - "!*.{test,spec}.*"
      - "!{*_test.go,*_test.py,test_*.py,tests.py,conftest.py,*Test.java,*IT.java}"
      - "!{bin,cli,cmd,script,scripts,tools,docs,demo,benchmark,benchmarks}"
      - "!{main,__main__,cli,cmd}.*"
    # Only a bare value, a value labelled with its own name, or a marker: a sentence may be the program's real output.
    triggers:
      - type: ast-match
        rule:
          kind: member_expression
          regex: ^console\.log$
          inside: { kind: call_expression, not: { inside: { stopBy: end, kind: catch_clause } } }
          precedes: &dump
            regex: '^\((?:(?:["''][\w.]+[ :=]*["''] *[,+] *)?[a-z][\w.]*|f?["''`](?:\[?DEBUG\b|(?i:here|test)["'']|[-=>*#]{3,} *\w.*["''] *[,+]).*)\)$'
            not: { regex: '[(.](?:e|err|error|msg|message|line|text|output|usage|help)\)$' }
      - type: ast-match
        rule:
          kind: identifier
          regex: ^print$
          inside:
            kind: call
            not:
              { inside: { stopBy: end, any: [{ kind: except_clause }, { kind: if_statement, regex: "^if __name__" }] } }
          precedes: *dump
      - type: ast-match
        rule: { kind: selector_expression, regex: '^fmt\.Println$', precedes: *dump }
      - type: ast-match
        rule:
          kind: field_access
          regex: ^System\.out$
          inside:
            kind: method_invocation
            has: *dump
            not: { inside: { stopBy: end, kind: method_declaration, has: { field: name, regex: ^main$ } } }
    actions:
      - type: comment
        content: >-
          This prints on every run, whatever the log level, and can expose the data. Delete it, or use the logger.
    examples:
      flagged:
        - { path: a.ts, code: "console.log('user', user)" }
        - { path: a.py, code: "print(response.body)" }
        - { path: a.go, code: "func f() { fmt.Println(order) }" }
        - { path: A.java, code: 'class A { void f() { System.out.println("order: " + order); } }' }
      allowed:
        - { path: a.ts, code: "console.log('Listening on port', port)" }
        - { path: scripts/report.py, code: "print(total)" }
        - { path: a.py, code: "if __name__ == '__main__':\n    print(total)" }
        - { path: a.go, code: 'func f() { fmt.Println("Nothing to do.") }' }
        - { path: A.java, code: "class A { static void main(String[] a) { System.out.println(total); } }" }
