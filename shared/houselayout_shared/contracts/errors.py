"""One family of errors with stable codes. The gateway, workers and command line each translate them once."""


class HouseLayoutError(Exception):
    """An error whose message is written for the user."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class CaptureRejected(HouseLayoutError):
    """The capture cannot give a true layout. The message names the cause and how to capture again."""


class InvalidRequest(HouseLayoutError):
    """The caller asked for something that cannot be done, such as a room that does not exist."""
