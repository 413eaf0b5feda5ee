rules:
  - id: builtin/breakpoint
    name: A breakpoint is left in the code
    priority: P1
    category: correctness
    languages: [typescript, python, go]
    triggers:
      - type: ast-match
        rule: { kind: debugger_statement, regex: "^debugger;?$" }
      - type: ast-match
        rule: { kind: call, regex: '^(?:breakpoint|(?:pdb|ipdb|pudb)\.set_trace)\(\)$' }
      - type: ast-match
        rule: { kind: call_expression, regex: '^runtime\.Breakpoint\(\)$' }
    actions:
      - type: comment
        content: The program can stop here to wait for a debugger. Delete the breakpoint.
    examples:
      flagged:
        - { path: a.ts, code: "function total() {\n  debugger;\n}" }
        - { path: a.py, code: "import pdb; pdb.set_trace()" }
        - { path: a.py, code: "breakpoint()" }
        - { path: a.go, code: "func f() { runtime.Breakpoint() }" }
      allowed:
        - { path: a.ts, code: "// debugger;\nsession.debugger.attach();" }
        - { path: a.py, code: "editor.breakpoint()\nhint = 'call breakpoint()'" }
