from .charge import charge


def pay(gateway, order) -> None:
    order.receipt_id = charge(gateway, order.customer_id, order.cents)
    order.state = "paid"
