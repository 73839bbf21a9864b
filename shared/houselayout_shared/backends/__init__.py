"""Postgres, the object store and the queue, as the gateway and the workers both use them."""
