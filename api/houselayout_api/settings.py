"""The gateway's settings. Each limit is far above what a survey of one building brings."""

from pydantic import Field, SecretStr

from houselayout_shared.settings import Settings


class GatewaySettings(Settings):
    host: str = "127.0.0.1"
    port: int = 8000
    max_upload_bytes: int = Field(100 * 2**30, gt=0)
    max_upload_files: int = Field(200_000, gt=0)
    max_active_captures: int = Field(1000, gt=0)
    upload_expiry_days: float = Field(7, gt=0)
    call_timeout_s: float = Field(60, gt=0)
    metrics_token: SecretStr | None = None
