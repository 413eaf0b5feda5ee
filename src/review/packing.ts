import { digest } from "../core/digest.ts";
import type { Piece } from "./listing.ts";

/** Two changed files that are best read together. */
export interface Link {
  readonly a: string;
  readonly b: string;
  readonly weight: number;
}

const sizeOf = (pieces: readonly Piece[]): number => pieces.reduce((sum, piece) => sum + piece.tokens, 0);
const pathOf = (group: readonly Piece[]): string => group[0]?.file.path ?? "";

/** Joins linked files, strongest link first, while they fit one request. */
function groupsOf(pieces: readonly Piece[], links: readonly Link[], maxTokens: number): Piece[][] {
  const groupOf = new Map(pieces.map((piece) => [piece, [piece]]));
  const lastPieceOf = new Map(pieces.map((piece) => [piece.file.path, piece]));
  for (const link of links.toSorted((x, y) => y.weight - x.weight)) {
    const [a, b] = [link.a, link.b].map((path) => groupOf.get(lastPieceOf.get(path) as Piece));
    if (!a || !b || a === b || sizeOf(a) + sizeOf(b) > maxTokens) continue;
    a.push(...b);
    for (const piece of b) groupOf.set(piece, a);
  }
  const order = new Map(pieces.map((piece, index) => [piece, index]));
  return [...new Set(groupOf.values())].map((group) => group.sort((x, y) => (order.get(x) ?? 0) - (order.get(y) ?? 0)));
}

/** Sorts lowest between the paths that share the fewest folders. Ties fall by a hash, not by size. */
function seamBetween(left: string, right: string): string {
  const [a, b] = [left.split("/").slice(0, -1), right.split("/")];
  const differs = a.findIndex((folder, index) => folder !== b[index]);
  return String(differs < 0 ? a.length : differs).padStart(3, "0") + digest(right, 8);
}

/**
 * Packs pieces (in path order) into requests. Cuts are chosen from the paths and not by filling each request in turn,
 * so a file that grows changes its own request and leaves the others cached.
 */
export function pack(pieces: readonly Piece[], maxTokens: number, links: readonly Link[] = []): Piece[][] {
  const groups = groupsOf(pieces, links, maxTokens);
  const seams = groups.map((group, index) => seamBetween(pathOf(groups[index - 1] ?? []), pathOf(group)));
  const split = (from: number, to: number): Piece[][] => {
    const all = groups.slice(from, to).flat();
    if (to - from === 1 || sizeOf(all) <= maxTokens) return [all];
    let cut = from + 1;
    for (let index = cut + 1; index < to; index++) if ((seams[index] ?? "") < (seams[cut] ?? "")) cut = index;
    const [left, right] = [split(from, cut), split(cut, to)];
    // A small remainder on either side of the cut would pay for a whole system prompt.
    const across = [...(left.at(-1) ?? []), ...(right[0] ?? [])];
    return sizeOf(across) <= maxTokens ? [...left.slice(0, -1), across, ...right.slice(1)] : [...left, ...right];
  };
  return groups.length === 0 ? [] : split(0, groups.length);
}
