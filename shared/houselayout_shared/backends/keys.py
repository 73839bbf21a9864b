"""API keys. Only their hashes are stored; they are random, so a slow hash would add nothing."""

import base64
import hashlib
import secrets

from sqlalchemy import Connection, any_, bindparam, func, select, update
from sqlalchemy.dialects.postgresql import insert

from houselayout_shared.backends.tables import keys, organisations

SECRET_BYTES = 32

_VALID = select(keys.c.sha256, keys.c.organisation).where(
    keys.c.sha256 == any_(bindparam("hashes")), keys.c.revoked_at.is_(None)
)


def new_key() -> str:
    return "hl_" + secrets.token_urlsafe(SECRET_BYTES)


def hashed(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def add_key(db: Connection, key: str, organisation: str, name: str) -> int:
    """Makes the organisation too, if it is new. Returns the key's id."""
    webhook_secret = "whsec_" + base64.b64encode(secrets.token_bytes(SECRET_BYTES)).decode()
    db.execute(insert(organisations).values(name=organisation, webhook_secret=webhook_secret).on_conflict_do_nothing())
    added = insert(keys).values(organisation=organisation, name=name, sha256=hashed(key)).returning(keys.c.id)
    key_id: int = db.execute(added).scalar_one()
    return key_id


def revoke_key(db: Connection, key_id: int) -> bool:
    revoked_at = func.coalesce(keys.c.revoked_at, func.now())
    return db.execute(update(keys).where(keys.c.id == key_id).values(revoked_at=revoked_at)).rowcount > 0


def organisations_by_hash(db: Connection, hashes: list[str]) -> dict[str, str]:
    return {row.sha256: row.organisation for row in db.execute(_VALID, {"hashes": hashes})}
