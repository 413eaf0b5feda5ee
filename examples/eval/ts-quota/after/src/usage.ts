import { pool } from "./pool.ts";

export async function bytesUsed(userId: string): Promise<number> {
  const { rows } = await pool.query("select coalesce(sum(size), 0) as total from files where owner = $1", [userId]);
  return Number(rows[0].total);
}
