# Plumbline's own conventions. .ci/run holds all of src/ to them.
settings:
  checks: ["npm run lint", "npm run typecheck", "npm run layers", "npm test"]
  guidelines: [CONTRIBUTING.md]

rules:
  - id: short-files
    name: A source file is too long to do one job
    scope: ["src/**/*.{ts,tsx}"]
    triggers:
      - type: metric
        metric: file-length
        max: 300
    actions:
      - type: comment
        content: Split it by job.
      - type: block

  - id: zod-as-namespace
    name: zod is imported by name
    scope: ["src/**"]
    triggers:
      - type: regex
        pattern: '^import \{.*\bz\b.*\} from "zod"'
    actions:
      - type: comment
        content: Write `import * as z`. The named import keeps all of zod in the bundle, which slows every start.
      - type: block
    examples:
      flagged: [{ path: src/a.ts, code: 'import { z } from "zod";' }]
      allowed: [{ path: src/a.ts, code: 'import * as z from "zod";' }]

  - id: processes-through-the-runner
    name: A program is started without the process runner
    priority: P0
    category: security
    scope: ["src/**", "!src/adapters/process.ts"]
    triggers:
      - type: ast-match
        pattern: import { $$$ } from "node:child_process"
    actions:
      - type: comment
        content: Use `runProcess`, which limits time and output, takes an explicit environment, and ends the whole group.
      - type: block
    examples:
      flagged: [{ path: src/a.ts, code: 'import { spawn } from "node:child_process";' }]
      allowed: [{ path: src/a.ts, code: 'import { runProcess } from "./process.ts";' }]
