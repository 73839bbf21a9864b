"""The operator's chat model, behind an OpenAI-style `chat/completions` endpoint."""

import os
from dataclasses import dataclass, field

import httpx

from houselayout_shared.contracts.errors import HouseLayoutError, InvalidRequest

TIMEOUT_S = 30.0


@dataclass(frozen=True)
class ChatModel:
    url: str  # the base, which usually ends in /v1
    model: str
    api_key: str = field(default="", repr=False)

    @classmethod
    def from_environment(cls) -> "ChatModel":
        url, model, key = (os.environ.get(f"HOUSELAYOUT_CHAT_{name}", "") for name in ("URL", "MODEL", "API_KEY"))
        if not url:
            message = (
                "Free questions need a chat model: the operator sets HOUSELAYOUT_CHAT_URL and HOUSELAYOUT_CHAT_MODEL."
            )
            raise InvalidRequest("no_chat_model", message)
        return cls(url, model, key)

    def reply(self, instructions: str, message: str) -> str:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": message}]
        try:
            response = httpx.post(
                self.url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions",
                json={"model": self.model, "messages": messages},
                headers={"Authorization": f"Bearer {self.api_key}"} if self.api_key else {},
                timeout=TIMEOUT_S,
            )
            if response.is_error:
                raise chat_failure(f"answered with status {response.status_code}")
            return str(response.json()["choices"][0]["message"]["content"])
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            # The error's own text may hold the operator's address, which is not for callers.
            raise chat_failure(f"could not be reached ({type(error).__name__})") from error
        except (ValueError, LookupError, TypeError) as error:
            raise chat_failure("did not answer with a chat completion") from error


def chat_failure(what: str) -> HouseLayoutError:
    return HouseLayoutError("chat_model_failed", f"The chat model {what}.")
