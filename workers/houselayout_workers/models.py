"""What a reconstruction worker does about the learned models before it takes a job."""

import json
import logging
import subprocess
import sys

logger = logging.getLogger(__name__)


def prepare_models() -> None:
    """Fetches, tries and logs them; exits if a required one is lacking. A child does it, and takes CUDA with it."""
    command = [sys.executable, "-P", "-m", "houselayout.reconstruction.learned.checking"]
    done = subprocess.run(command, capture_output=True, errors="replace")
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2] or f"status {done.returncode}"
        logger.error("refusing to start: the models failed their check", extra={"cause": cause})
        raise SystemExit(1)
    logger.info("models", extra=json.loads(done.stdout.splitlines()[-1]))
