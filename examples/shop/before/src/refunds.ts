import { requireRole, type User } from "./auth";
import { orders, payments } from "./store";

export async function refund(user: User, orderId: string): Promise<void> {
  requireRole(user, "support");
  const order = await orders.get(orderId);
  await payments.refund(order.paymentId, order.total);
}
