import { type KyselyPlugin, OperationNodeTransformer, type PrimitiveValueListNode, type ValueNode } from "kysely";

/** SQLite has no booleans, and PostgreSQL refuses a text that holds NUL. */
function plain(value: unknown): unknown {
  if (typeof value === "boolean") return Number(value);
  return typeof value === "string" ? value.replaceAll("\0", "\uFFFD") : value;
}

class PlainValues extends OperationNodeTransformer {
  protected override transformValue(node: ValueNode): ValueNode {
    return node.immediate ? node : { ...node, value: plain(node.value) };
  }

  protected override transformPrimitiveValueList(node: PrimitiveValueListNode): PrimitiveValueListNode {
    return { ...node, values: node.values.map(plain) };
  }
}

export const plainValues: KyselyPlugin = {
  transformQuery: ({ node }) => new PlainValues().transformNode(node),
  transformResult: async ({ result }) => result,
};
