rules:
  - id: http-through-gateway
    name: Services reach HTTP through the gateway
    description: The gateway adds authentication, circuit breaking and logs.
    priority: P0
    scope: ["service/**/*.go", "!**/*_test.go"]
    triggers:
      - type: ast-match
        pattern: http.Get($URL)
    actions:
      - type: comment
        content: Call the gateway here, so that `{{symbol}}` gets retries and tracing.
      - type: suggest
        replacement: gateway.Get($URL)
      - type: block

  - id: keep-permission-checks
    name: A permission check is removed
    priority: P1
    category: security
    triggers:
      - type: ast-match
        pattern: requireRole($$$)
        watch: removed
    actions:
      - type: comment
        content: "`{{symbol}}` no longer checks who calls it."
