rules:
  - id: builtin/unsafe-deserialisation
    name: Data is read in a format that can run code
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
          kind: attribute
          regex: ^(?:(?:pickle|cPickle|dill|marshal)\.loads?|jsonpickle\.decode|yaml\.unsafe_load)$
          inside: { kind: call, field: function }
      - type: ast-match
        rule:
          kind: attribute
          regex: ^yaml\.load(?:_all)?$
          # In ruamel.yaml, `yaml` is an object whose `load` is safe.
          inside:
            kind: call
            field: function
            not: { regex: "(?:Safe|Base|Full)Loader" }
            inside: { stopBy: end, kind: module, regex: '(?m)^\s*import yaml\b' }
      - type: ast-match
        rule:
          kind: type_identifier
          regex: ^(?:ObjectInputStream|XMLDecoder)$
          inside: { kind: object_creation_expression, not: { has: { kind: class_body } } }
      - type: ast-match
        rule:
          kind: identifier
          regex: ^(?:enableDefaultTyping|setAutoTypeSupport)$
          inside: { kind: method_invocation, not: { regex: '\(false\)$' } }
      - type: ast-match
        rule:
          regex: ^(?:\w+\.)?unserialize$
          inside:
            kind: call_expression
            field: function
            inside: { stopBy: end, kind: program, regex: '["'']node-serialize["'']' }
    actions:
      - type: comment
        content: >-
          Whoever can write this data can run code in this process.
          Use a format that holds only data, such as JSON, or a loader that allows only known types.
    examples:
      flagged:
        - { path: a.py, code: "cart = pickle.loads(request.body)" }
        - { path: a.py, code: "import yaml\nconfig = yaml.load(text, Loader=yaml.Loader)" }
        - { path: A.java, code: "class A { Object f() { return new ObjectInputStream(body).readObject(); } }" }
        - { path: A.java, code: "class A { void f() { mapper.enableDefaultTyping(); } }" }
        - { path: a.js, code: "const codec = require('node-serialize');\ncodec.unserialize(cookie);" }
      allowed:
        - { path: a.py, code: "import yaml\nconfig = yaml.load(text, Loader=yaml.SafeLoader)\npickle.dumps(config)" }
        - { path: a.py, code: "yaml = YAML()\nconfig = yaml.load(text)" }
        - { path: A.java, code: "class A { void f() { config.setAutoTypeSupport(false); } }" }
        - { path: a.js, code: "const config = yaml.load(text); form.unserialize(query);" }
