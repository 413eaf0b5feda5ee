rules:
  - id: builtin/tls-check-disabled
    name: Certificates are not checked
    priority: P1
    category: security
    languages: [typescript, python, go, java]
    scope:
      - "!{test,tests,__tests__,testdata,e2e,example,examples}"
      - "!*.{test,spec}.*"
      - "!{*_test.go,*_test.py,test_*.py,tests.py,conftest.py,*Test.java,*IT.java}"
      - "!*health{check,-check,_check}*"
    # Under or after a condition about it, it is taken for an option that the operator chose.
    triggers:
      - type: ast-match
        rule:
          regex: ^(?:["']?rejectUnauthorized["']?:|[\w.]+\.rejectUnauthorized *=) *false$
          any: [{ kind: pair }, { kind: assignment_expression }]
          not: &chosen
            inside:
              stopBy: end
              any:
                - { kind: if_statement, regex: '^if[^\n]*(?i:tls|ssl|secure|verif|cert|skip|trust)' }
                - follows: { kind: if_statement, regex: '^if[^\n]*(?i:insecure|verif)[^\n]*\s*return\b' }
      - type: ast-match
        rule:
          kind: assignment_expression
          regex: ^process\.env\.NODE_TLS_REJECT_UNAUTHORIZED *= *["']?0["']?$
          not: *chosen
      - type: ast-match
        rule:
          kind: keyword_argument
          regex: ^verify(?:_ssl|_certs)? *= *False$
          inside: { kind: argument_list, not: { follows: { regex: "decode$" } } }
          not: *chosen
      - type: ast-match
        rule:
          kind: attribute
          regex: ^ssl\.(?:_create_unverified_context|CERT_NONE)$
          not:
            { any: [*chosen, { inside: { any: [{ kind: conditional_expression }, { kind: comparison_operator }] } }] }
      - type: ast-match
        rule:
          regex: ^[\w.]*InsecureSkipVerify *[:=] *true$
          any: [{ kind: keyed_element }, { kind: assignment_statement }]
          not: { any: [*chosen, { inside: { regex: "Verify(?:PeerCertificate|Connection):" } }] }
      - type: ast-match
        rule:
          kind: identifier
          regex: ^checkServerTrusted$
          inside: { kind: method_declaration, has: { field: body, not: { regex: ";" } } }
          not: *chosen
      - type: ast-match
        rule:
          regex: ^(?:new (?:NoopHostnameVerifier|TrustAllStrategy)\(\)|(?:NoopHostnameVerifier|TrustAllStrategy|InsecureTrustManagerFactory)\.INSTANCE)$
          any: [{ kind: field_access }, { kind: object_creation_expression }]
          not: *chosen
    actions:
      - type: comment
        content: >-
          Anyone on the network path can pose as this server, and read or alter the traffic.
          Keep the check on, and trust the server's own certificate authority if it has a private one.
    examples:
      flagged:
        - { path: a.ts, code: "new https.Agent({ rejectUnauthorized: false })" }
        - { path: a.js, code: "process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0'" }
        - { path: a.py, code: "requests.get(url, verify=False)" }
        - { path: a.py, code: "context.verify_mode = ssl.CERT_NONE" }
        - { path: a.go, code: "var config = &tls.Config{InsecureSkipVerify: true}" }
        - { path: A.java, code: "class A { public void checkServerTrusted(X509Certificate[] chain, String type) {} }" }
        - {
            path: A.java,
            code: "class A { void f() { client.setSSLHostnameVerifier(NoopHostnameVerifier.INSTANCE); } }",
          }
      allowed:
        - { path: a.ts, code: "if (options.insecure) agent = new https.Agent({ rejectUnauthorized: false })" }
        - { path: a.py, code: "requests.get(url, verify=bundle)  # never verify=False" }
        - { path: a.go, code: "var config = &tls.Config{InsecureSkipVerify: options.Insecure}" }
        - {
            path: a.py,
            code: "def pool():\n    if verify:\n        return None\n    return Pool(cert_reqs=ssl.CERT_NONE)",
          }
        - { path: a_test.go, code: "var config = &tls.Config{InsecureSkipVerify: true}" }
        - {
            path: A.java,
            code: "class A { void checkServerTrusted(X509Certificate[] c, String t) { pins.check(c); } }",
          }
