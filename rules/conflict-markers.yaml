rules:
  - id: builtin/conflict-marker
    name: A merge conflict marker is left in the file
    priority: P0
    category: correctness
    triggers:
      # The row of equals signs is left alone, because it also underlines headings.
      - type: regex
        pattern: ["^<<<<<<<(?: .*)?$", '^>>>>>>> [^\s>]']
    actions:
      - type: comment
        content: Finish resolving the conflict, and delete its markers.
      - type: block
    examples:
      flagged:
        - "<<<<<<< HEAD\nlimit = 10\n=======\nlimit = 20\n>>>>>>> main\n"
        - "limit = 20\n>>>>>>> 4f2a9c1 (Raise the limit)\n"
      allowed:
        - { path: README.md, code: "Install\n=======\n" }
        - "print('<<<<<<< HEAD')"
        - "<<<<<<<<<<<<<<<<<<<< results >>>>>>>>>>>>>>>>>>>>"
