rules:
  - id: builtin/sql-from-strings
    name: A value is spliced into SQL
    priority: P1
    category: security
    languages: [typescript, python, go, java]
    scope:
      - "!{test,tests,__tests__,testdata,e2e,example,examples}"
      - "!*.{test,spec}.*"
      - "!{*_test.go,*_test.py,test_*.py,tests.py,conftest.py,*Test.java,*IT.java}"
    # Only where a value stands: a table or column name cannot be a parameter. Names in capitals are taken for constants.
    triggers:
      - type: ast-match
        rule:
          kind: template_string
          regex: &statement (?is)^[a-z0-9_.(\s]{0,24}["'`]+\s*(?:select\s.+\sfrom|insert\s+into|update\s.+\sset|delete\s+from)\s
          all: [{ regex: '(?:[=<>]\s*[''"]?|[\s(,]''%?)\$\{[a-z]' }]
          not: { inside: { kind: call_expression } }
      - type: ast-match
        rule:
          kind: string
          regex: *statement
          has: { kind: interpolation }
          all: [{ regex: '(?:[=<>]\s*[''"]?|[\s(,]''%?)\{[a-z]' }]
      - type: ast-match
        rule:
          kind: call
          regex: *statement
          has:
            { field: function, kind: attribute, regex: '(?s)^["''].*(?:[=<>]\s*[''"]?|[\s(,]''%?)\{\w*\}.*\.format$' }
      - type: ast-match
        rule:
          kind: binary_operator
          regex: *statement
          any:
            - regex: '(?s)(?:[=<>]\s*[''"]?|[\s(,]'')%(?:\(\w+\))?s.*["'']\s*%\s*[(a-z{]'
            - regex: &joined (?:[=<>]\s*['"]?|[\s(,]'%?)["'`]\s*\+\s*[a-z]
          not: { inside: { kind: binary_operator } }
      - type: ast-match
        rule:
          kind: binary_expression
          regex: *statement
          all: [{ regex: *joined }]
          not: { inside: { kind: binary_expression } }
      - type: ast-match
        rule:
          kind: call_expression
          regex: *statement
          all: [{ regex: &formatted '(?s)^(?:fmt\.Sprintf|String\.format)\(.*[=<>\s(,]''(?:%%)?%[sv]' }]
      - type: ast-match
        rule:
          kind: method_invocation
          regex: *statement
          all: [{ regex: *formatted }]
    actions:
      - type: comment
        content: >-
          Whoever controls this value can rewrite the query, and a plain quote in it breaks the query.
          Leave a placeholder in the SQL and pass the value as a parameter.
    examples:
      flagged:
        - { path: a.ts, code: "db.query(`SELECT * FROM users WHERE name = '${name}'`)" }
        - { path: a.js, code: "db.query('DELETE FROM users WHERE id = ' + id)" }
        - { path: a.py, code: 'db.execute(f"SELECT * FROM users WHERE name = ''{name}''")' }
        - { path: a.py, code: 'db.execute("SELECT * FROM users WHERE name = ''%s''" % name)' }
        - { path: a.py, code: 'db.execute("UPDATE users SET name = ''{}''".format(name))' }
        - { path: a.go, code: 'func f() { db.Query(fmt.Sprintf("SELECT * FROM users WHERE name = ''%s''", name)) }' }
        - { path: A.java, code: 'class A { String sql = "SELECT * FROM users WHERE name = ''" + name + "''"; }' }
        - { path: A.java, code: 'class A { String sql = String.format("DELETE FROM users WHERE id = ''%s''", id); }' }
      allowed:
        - { path: a.ts, code: "sql`SELECT * FROM users WHERE name = ${name}`" }
        - { path: a.ts, code: "db.query(`SELECT * FROM ${table} WHERE id = $1`, [id])" }
        - { path: a.py, code: 'db.execute("SELECT * FROM users WHERE name = %s", (name,))' }
        - { path: a.go, code: 'func f() { db.Query(fmt.Sprintf("SELECT * FROM %s WHERE id = ?", table), id) }' }
        - { path: A.java, code: 'class A { String sql = "SELECT * FROM users " + "WHERE state = " + ACTIVE; }' }
