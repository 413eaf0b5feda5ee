rules:
  - id: builtin/shell-from-strings
    name: A value is spliced into a shell command
    priority: P1
    category: security
    languages: [typescript, python, go, java]
    scope:
      - "!{test,tests,__tests__,testdata,e2e,example,examples}"
      - "!*.{test,spec}.*"
      - "!{*_test.go,*_test.py,test_*.py,tests.py,conftest.py,*Test.java,*IT.java}"
    triggers:
      - type: ast-match
        rule:
          regex: ^(?:(?:child_process|childProcess|cp|shell)\.)?exec(?:Sync|Async)?$
          inside:
            kind: call_expression
            field: function
            has:
              field: arguments
              has:
                nthChild: 1
                any:
                  - { kind: template_string, regex: '\$\{[a-z]' }
                  - { kind: binary_expression, regex: &joined '["''`]\s*\+\s*[a-z]' }
      - type: ast-match
        rule:
          kind: attribute
          regex: ^(?:os\.system|os\.popen|subprocess\.getoutput|subprocess\.getstatusoutput)$
          precedes: &spliced
            kind: argument_list
            has:
              nthChild: 1
              any:
                - { kind: string, has: { kind: interpolation, regex: '^\{[a-z]' } }
                - { kind: binary_operator, regex: '["'']\s*[+%]\s*[(a-z]' }
                - { kind: call, regex: '["'']\.format\(' }
              not: { regex: 'quote\(' }
      - type: ast-match
        rule:
          kind: keyword_argument
          regex: ^shell *= *True$
          inside: *spliced
      - type: ast-match
        rule:
          regex: ^"-c"$
          follows: { stopBy: { kind: argument_list }, regex: '^"(?:/usr)?(?:/bin/)?(?:ba|z)?sh"$' }
          precedes:
            stopBy: end
            any:
              - regex: '^(?:fmt\.Sprintf|String\.format)\(.*%[sv]'
              - { kind: binary_expression, regex: *joined }
      - type: ast-match
        rule:
          kind: identifier
          regex: ^exec$
          inside:
            kind: method_invocation
            regex: '^Runtime\.getRuntime\(\)\s*\.exec\('
            has: { field: arguments, has: { nthChild: 1, kind: binary_expression, regex: *joined } }
    actions:
      - type: comment
        content: >-
          A space, quote or semicolon in this value changes the command that runs.
          Start the program directly, with its arguments in a list.
    examples:
      flagged:
        - { path: a.ts, code: "execSync(`git checkout ${branch}`)" }
        - { path: a.js, code: "child_process.exec('ping ' + host, done)" }
        - { path: a.py, code: "os.system('ping %s' % host)" }
        - { path: a.py, code: "subprocess.run(f'ping {host}', shell=True)" }
        - { path: a.go, code: 'func f() { exec.Command("sh", "-c", fmt.Sprintf("ping %s", host)) }' }
        - { path: A.java, code: 'class A { void f() { Runtime.getRuntime().exec("ping " + host); } }' }
        - { path: A.java, code: 'class A { Object p = new ProcessBuilder("bash", "-c", "ping " + host); }' }
      allowed:
        - { path: a.ts, code: "execFileSync('git', ['checkout', branch]); pattern.exec(`${a}/${b}`)" }
        - { path: a.py, code: "subprocess.run(['ping', host])" }
        - { path: a.py, code: "subprocess.run(f'ping {shlex.quote(host)}', shell=True)" }
        - { path: a.go, code: 'func f() { exec.Command("ping", "-c", fmt.Sprintf("%v", count), host) }' }
        - { path: A.java, code: 'class A { void f() { Runtime.getRuntime().exec("uptime"); } }' }
