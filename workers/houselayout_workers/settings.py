"""The workers' settings."""

import tempfile
from pathlib import Path

import psutil
from pydantic import Field

from houselayout_shared.settings import Settings

DEFAULT_SHARE_OF_MEMORY = 0.85


class WorkerSettings(Settings):
    scratch_dir: Path = Field(default_factory=lambda: Path(tempfile.gettempdir()) / "houselayout-scratch")
    lease_s: float = Field(30, gt=0)
    max_crashes: int = Field(3, ge=1)
    max_lost_leases: int = Field(10, ge=1)  # more, since a worker's death is seldom its job's doing
    max_job_s: float = Field(12 * 3600, gt=0)
    max_job_memory_bytes: int = Field(
        default_factory=lambda: int(psutil.virtual_memory().total * DEFAULT_SHARE_OF_MEMORY), gt=0
    )
    retention_days: float | None = Field(None, gt=0)
    tick_s: float = Field(1, gt=0)
    alive_file: Path | None = None
