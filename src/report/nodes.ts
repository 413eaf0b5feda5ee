import type { BlockContent, PhrasingContent } from "mdast";

/** A string is our own fixed wording. Anyone else's text comes as nodes from the sanitiser. */
export type Inline = string | PhrasingContent | false | null | readonly Inline[];

function inline(part: Inline): PhrasingContent[] {
  if (!part) return [];
  if (typeof part === "string") return [{ type: "text", value: part }];
  return "type" in part ? [part] : part.flatMap(inline);
}

/** Leaves out the empty parts. */
export function joined(parts: readonly Inline[], separator = " · "): PhrasingContent[] {
  const present = parts.map(inline).filter((nodes) => nodes.length > 0);
  return inline(present.map((nodes, index) => [index > 0 && separator, nodes]));
}

export function strong(...parts: Inline[]): PhrasingContent {
  return { type: "strong", children: inline(parts) };
}

export function link(url: string | null, ...parts: Inline[]): PhrasingContent[] {
  return url ? [{ type: "link", url, children: inline(parts) }] : inline(parts);
}

export function paragraph(...parts: Inline[]): BlockContent {
  return { type: "paragraph", children: inline(parts) };
}

export function smallPrint(...parts: Inline[]): BlockContent {
  return paragraph({ type: "html", value: "<sub>" }, joined(parts), { type: "html", value: "</sub>" });
}

export function heading(depth: 2 | 3, ...parts: Inline[]): BlockContent {
  return { type: "heading", depth, children: inline(parts) };
}

export function bullets(items: readonly (readonly BlockContent[])[]): BlockContent[] {
  const children = items.map((item) => ({ type: "listItem" as const, spread: item.length > 1, children: [...item] }));
  return items.length > 0 ? [{ type: "list", spread: false, children }] : [];
}

/** `title` is our own wording. */
export function folded(title: string, content: readonly BlockContent[]): BlockContent[] {
  const open: BlockContent = { type: "html", value: `<details><summary>${title}</summary>` };
  return content.length > 0 ? [open, ...content, { type: "html", value: "</details>" }] : [];
}
