"""What was sent for a capture: the list of its files, and the chunks of their joined bytes."""

from uuid import UUID

from sqlalchemy import Connection, select

from houselayout_shared.backends.tables import chunks, manifests
from houselayout_shared.contracts.uploads import InputFile


def input_files(db: Connection, capture_id: UUID) -> list[InputFile]:
    """In the order of their bytes. Empty once the capture has been deleted."""
    listed = db.scalar(select(manifests.c.files).filter_by(capture_id=capture_id))
    return [InputFile(**file) for file in listed or []]


def chunk_hashes(db: Connection, capture_id: UUID) -> list[str]:
    return list(db.scalars(select(chunks.c.sha256).filter_by(capture_id=capture_id).order_by(chunks.c.number)))
