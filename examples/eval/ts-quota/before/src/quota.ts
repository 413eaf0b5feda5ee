const LIMIT = 50_000_000;
const used = new Map<string, number>();

export function hasRoom(userId: string, bytes: number): boolean {
  return (used.get(userId) ?? 0) + bytes <= LIMIT;
}
