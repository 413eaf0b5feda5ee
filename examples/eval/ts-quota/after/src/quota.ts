import { bytesUsed } from "./usage.ts";

const LIMIT = 50_000_000;

export async function hasRoom(userId: string, bytes: number): Promise<boolean> {
  return (await bytesUsed(userId)) + bytes <= LIMIT;
}
