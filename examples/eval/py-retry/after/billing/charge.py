import logging
import time
import uuid

ATTEMPTS = 3
log = logging.getLogger(__name__)


def charge(gateway, customer_id: str, cents: int) -> str:
    """Returns the receipt's id. The gateway takes each key at most once."""
    for attempt in range(ATTEMPTS):
        key = str(uuid.uuid4())
        try:
            return gateway.charge(customer_id, cents, idempotency_key=key).receipt_id
        except TimeoutError:
            log.warning("Charge attempt %d timed out", attempt + 1)
            time.sleep(2**attempt)
