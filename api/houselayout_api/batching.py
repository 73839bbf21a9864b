"""Lets look-ups that arrive together share one query, which keeps polling cheap however many callers there are."""

import asyncio
from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from sqlalchemy import Connection, Engine

Key = TypeVar("Key")
Value = TypeVar("Value")


class Batched(Generic[Key, Value]):
    """Nothing is cached: a look-up is answered by a query that began after it was asked."""

    def __init__(self, database: Engine, read: Callable[[Connection, list[Key]], Mapping[Key, Value]]) -> None:
        self._database = database
        self._read = read
        self._turn = asyncio.Lock()
        self._next: tuple[list[Key], asyncio.Task[Mapping[Key, Value]]] | None = None

    async def get(self, key: Key) -> Value | None:
        if self._next is None:
            gathered: list[Key] = []
            self._next = gathered, asyncio.create_task(self._read_in_turn(gathered))
        keys, found = self._next
        keys.append(key)
        return (await asyncio.shield(found)).get(key)

    async def _read_in_turn(self, keys: list[Key]) -> Mapping[Key, Value]:
        async with self._turn:
            self._next = None
            return await asyncio.to_thread(self._query, keys)

    def _query(self, keys: list[Key]) -> Mapping[Key, Value]:
        with self._database.connect() as db:
            return self._read(db.execution_options(isolation_level="AUTOCOMMIT"), keys)
