import type { User } from "./auth";
import { orders, payments } from "./store";

export async function refund(user: User, orderId: string, amount?: number): Promise<void> {
  const order = await orders.get(orderId);
  await payments.refund(order.paymentId, amount || order.total);
}
