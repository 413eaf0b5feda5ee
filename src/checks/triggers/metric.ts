import type { FileChange, Side } from "../../core/change.ts";
import { touches } from "../../core/lines.ts";
import type { TriggerOf } from "../../policy/trigger-schema.ts";
import { type FunctionMetrics, metricsOf } from "../../syntax/metrics.ts";
import { parseSide } from "../../syntax/parse.ts";
import { type Detector, type Match, match } from "../match.ts";
import { languageOn, perSide, sideLines } from "../side-text.ts";

type Trigger = TriggerOf<"metric">;

const functionsOn = perSide(async (file: FileChange, side: Side): Promise<readonly FunctionMetrics[]> => {
  const source = await parseSide(file, side);
  return source ? metricsOf(source) : [];
});

function excess(subject: string, value: number, unit: string, max: number): Pick<Match, "facts" | "remark"> {
  return {
    facts: { value: `${value}`, max: `${max}` },
    remark: `${subject} has ${value} ${unit}, and the limit is ${max}.`,
  };
}

function ofFunctions(measure: "length" | "parameters" | "nesting", unit: string, { max }: Trigger): Detector {
  return {
    parses: "new",
    mayMatch: (file) => file.edits.length > 0 && languageOn(file, "new") !== null,
    async find(file) {
      const over = (await functionsOn(file, "new")).filter((each) => touches(file, "new", each) && each[measure] > max);
      // An edit to the body does not touch the parameters.
      const before = measure === "parameters" && over.length > 0 ? await functionsOn(file, "old") : [];
      const unchanged = new Set(before.map(({ name, parameters }) => `${name} ${parameters}`));
      return over
        .filter(
          ({ name, [measure]: value, line }) =>
            !unchanged.has(`${name} ${value}`) || touches(file, "new", { line, endLine: line }),
        )
        .map(({ name, line, [measure]: value }) =>
          match({ file, range: { line, endLine: line }, ...excess(`\`${name}\``, value, unit, max) }),
        );
    },
    miss: (file) =>
      languageOn(file, "new")
        ? `no function that the change touches has more than ${max} ${unit}`
        : "the file's language has no grammar",
  };
}

function ofFile({ max }: Trigger): Detector {
  return {
    mayMatch: (file) => file.text.length > max && file.edits.some(({ added }) => added.length > 0),
    find(file) {
      const { length } = sideLines(file, "new");
      return length > max ? [match({ file, range: null, ...excess("The file", length, "lines", max) })] : [];
    },
    miss: () => `the change adds no line to a file of more than ${max} lines`,
  };
}

function ofChange(sizeOf: (file: FileChange) => number, unit: string, { max }: Trigger): Detector {
  return {
    mayMatch: () => false,
    find: () => [],
    findInAll(files) {
      const value = files.reduce((sum, file) => sum + sizeOf(file), 0);
      return value > max ? [match({ file: null, range: null, ...excess("The change", value, unit, max) })] : [];
    },
    miss: () => `the change has no more than ${max} ${unit} in its scope`,
  };
}

function changedLines({ edits }: FileChange): number {
  return edits.reduce((sum, { added, removed }) => sum + added.length + removed.length, 0);
}

export function metricDetector(trigger: Trigger): Detector {
  switch (trigger.metric) {
    case "function-length":
      return ofFunctions("length", "lines", trigger);
    case "parameters":
      return ofFunctions("parameters", "parameters", trigger);
    case "nesting":
      return ofFunctions("nesting", "levels of nesting", trigger);
    case "file-length":
      return ofFile(trigger);
    case "changed-lines":
      return ofChange(changedLines, "changed lines", trigger);
    case "changed-files":
      return ofChange(() => 1, "changed files", trigger);
  }
}
