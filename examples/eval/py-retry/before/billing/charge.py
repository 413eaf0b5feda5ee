import uuid


def charge(gateway, customer_id: str, cents: int) -> str:
    """Returns the receipt's id. The gateway takes each key at most once."""
    key = str(uuid.uuid4())
    return gateway.charge(customer_id, cents, idempotency_key=key).receipt_id
