"""The exceptions that the commands show as a line of text rather than a traceback."""


class NumeracyError(ValueError):
    """Something that the user can put right. The message is one line and names the cause."""


class Preempted(Exception):
    """Training got SIGTERM, and saved a checkpoint to go on from."""


def reason(error: Exception) -> str:
    """Why a library call failed, on one short line and without the error number."""
    return " ".join(str(getattr(error, "strerror", None) or error).split())[:300]


def require_format(folder: object, found: object, readable: int) -> None:
    if found != readable:
        raise NumeracyError(f"{folder}: format {found!r} needs a newer numeracy_jax")
