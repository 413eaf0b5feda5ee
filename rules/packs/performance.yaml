rules:
  - id: builtin/query-in-loop
    name: A query runs once for each item
    priority: P2
    category: performance
    languages: [typescript, python, go, java]
    scope:
      - "!{test,tests,__tests__,testdata,e2e,example,examples}"
      - "!*.{test,spec}.*"
      - "!{*_test.go,*_test.py,test_*.py,tests.py,conftest.py,*Test.java,*IT.java}"
      - "!{migration,migrations}"
    # Only reads, in loops over a collection: a loop that retries, polls or pages has to ask each time.
    triggers:
      - type: ast-match
        rule:
          kind: property_identifier
          regex: ^(?:findOne|findOneBy|findById|findByPk|findUnique|findFirst|findMany|countDocuments)$
          inside:
            kind: member_expression
            inside:
              kind: call_expression
              inside:
                stopBy: end
                any:
                  - { kind: statement_block, inside: { kind: for_in_statement } }
                  - { kind: arguments, follows: { regex: '\.(?:map|forEach)$' } }
      - type: ast-match
        rule:
          kind: attribute
          regex: ^(?:\w+\.objects\.(?:get|filter)|[\w.]*session\.query)$
          inside: { stopBy: end, kind: block, inside: { kind: for_statement, not: { regex: '^for \w+ in range\(' } } }
      - type: ast-match
        rule:
          kind: selector_expression
          regex: ^(?:\w+\.)?(?:db|DB|tx)\.(?:Query|QueryRow|QueryContext|QueryRowContext|First|Find|Where)$
          inside: { stopBy: end, kind: block, inside: { kind: for_statement, has: { kind: range_clause } } }
          not: { inside: { stopBy: end, kind: assignment_statement, regex: "^(?:db|tx) =" } }
      - type: ast-match
        rule:
          kind: identifier
          regex: ^\w+(?:Repository|Mapper|Dao|DAO)$
          inside:
            kind: method_invocation
            field: object
            has: { field: name, regex: "^(?:find|select|query|count|getBy)" }
            inside: { stopBy: end, kind: block, inside: { kind: enhanced_for_statement } }
    actions:
      - type: comment
        content: >-
          Each item costs a round trip to the database, so this slows as the data grows.
          Read all the rows in one query before the loop, and look them up by key.
    examples:
      flagged:
        - { path: a.ts, code: "for (const id of ids) { users.push(await User.findById(id)); }" }
        - { path: a.ts, code: "await Promise.all(ids.map((id) => db.user.findUnique({ where: { id } })))" }
        - { path: a.py, code: "for order in orders:\n    user = User.objects.get(id=order.user_id)" }
        - { path: a.go, code: "func f() { for _, id := range ids { db.QueryRow(byID, id) } }" }
        - { path: A.java, code: "class A { void f() { for (long id : ids) { userRepository.findById(id); } } }" }
      allowed:
        - { path: a.ts, code: "for (const user of await db.user.findMany()) { greet(user); }" }
        - { path: a.py, code: "for user in User.objects.filter(active=True):\n    greet(user)" }
        - { path: a.go, code: "func f() { for try := 0; try < 3; try++ { db.QueryRow(ping) } }" }
        - { path: A.java, code: "class A { void f() { for (User user : userRepository.findAll()) { greet(user); } } }" }
