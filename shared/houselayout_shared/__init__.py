"""Contracts and backends that the gateway, the workers and the pipeline have in common."""
