"""What an operator sets for a deployment, as HOUSELAYOUT_* environment variables. No secret has a default."""

import os
import sys
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, IPvAnyNetwork, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

ENVIRONMENT_PREFIX = "HOUSELAYOUT_"


def _split_on_commas(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


class DatabaseSettings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=ENVIRONMENT_PREFIX, env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    database_url: SecretStr

    @classmethod
    def from_environment(cls) -> Self:
        """Ends the program, naming each variable that is missing or wrong."""
        try:
            return cls()
        except ValidationError as error:
            faults = (f"{ENVIRONMENT_PREFIX}{str(each['loc'][0]).upper()}: {each['msg']}" for each in error.errors())
            print("Cannot start with these settings:", *faults, sep="\n", file=sys.stderr)
            sys.exit(os.EX_CONFIG)


class Settings(DatabaseSettings):
    redis_url: SecretStr
    s3_url: str
    s3_access_key: SecretStr
    s3_secret_key: SecretStr
    s3_bucket: str = "houselayout"
    s3_region: str = "us-east-1"

    webhook_hosts: Annotated[list[str], NoDecode, BeforeValidator(_split_on_commas)] = []
    webhook_private_networks: Annotated[list[IPvAnyNetwork], NoDecode, BeforeValidator(_split_on_commas)] = []

    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"
    shutdown_grace_s: float = Field(10, ge=0)
