import { hasRoom } from "./quota.ts";

interface Store {
  put(key: string, body: Uint8Array): Promise<void>;
}

export async function upload(store: Store, userId: string, name: string, body: Uint8Array): Promise<number> {
  if (!hasRoom(userId, body.length)) return 413;
  await store.put(`${userId}/${name}`, body);
  return 201;
}
