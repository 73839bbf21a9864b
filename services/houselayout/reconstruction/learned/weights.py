"""Finds a model's files in a folder or in the hub's cache, and downloads them."""

import threading
from contextlib import suppress
from pathlib import Path

from huggingface_hub import get_hf_file_metadata, hf_hub_url, snapshot_download, try_to_load_from_cache
from huggingface_hub.errors import HFValidationError

from houselayout_shared.contracts.errors import HouseLayoutError

ONNX_FILE = "onnx/model.onnx"
# A repository may hold its weights several times over. The first of these that it has is fetched.
WEIGHT_FILES = {
    "model.safetensors": "model.safetensors",
    "model.safetensors.index.json": "model-*.safetensors",
    "pytorch_model.bin": "pytorch_model.bin",
    ONNX_FILE: f"{ONNX_FILE}*",
}
HUB_PATIENCE_S = 4.0


class ModelUnavailable(HouseLayoutError):
    def __init__(self, message: str) -> None:
        super().__init__("model_unavailable", message)


def is_folder(name: str) -> bool:
    return name.startswith(("/", ".", "~")) or Path(name).is_dir()


def locate(name: str) -> Path | None:
    """The folder that holds the model. The network is not used."""
    if is_folder(name):
        folder = Path(name).expanduser()
        return folder if any((folder / file).is_file() for file in WEIGHT_FILES) else None
    with suppress(HFValidationError):
        for file in WEIGHT_FILES:
            if isinstance(cached := try_to_load_from_cache(name, file), str):
                return Path(cached.removesuffix(file))
    return None


def obtain(name: str, may_download: bool) -> Path:
    """The folder that holds the model, or an error that says why there is none."""
    if folder := locate(name):
        return folder
    if is_folder(name):
        raise ModelUnavailable("that folder holds no weights")
    if not may_download:
        raise ModelUnavailable("it is not downloaded (see `houselayout models`)")
    return download(name)


def download(name: str) -> Path:
    """Gives up within seconds where the hub cannot be reached."""
    patterns = ["*.json", "*.txt", WEIGHT_FILES[_weight_file(name)]]
    return Path(snapshot_download(name, allow_patterns=patterns))


def _weight_file(name: str) -> str:
    found: list[str] = []
    errors: list[Exception] = []

    def ask() -> None:
        for file in WEIGHT_FILES:
            try:
                get_hf_file_metadata(hf_hub_url(name, file), timeout=HUB_PATIENCE_S)
            except Exception as error:
                errors.append(error)
            else:
                found.append(file)
                break

    # A name look-up that hangs heeds no timeout, so it is left behind.
    asking = threading.Thread(target=ask, daemon=True)
    asking.start()
    asking.join(HUB_PATIENCE_S)
    if not found:
        cause = str(errors[0]).strip().partition("\n")[0] if errors else "no answer"
        raise ModelUnavailable(f"the model hub did not give it ({cause})")
    return found[0]
