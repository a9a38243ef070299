"""Turns whatever goes wrong while a saved model is read into one line."""

import contextlib
import os
from collections.abc import Iterator

from numeracy_jax.errors import NumeracyError, reason


@contextlib.contextmanager
def damage_reported(place: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except NumeracyError:
        raise
    except OSError as error:
        raise NumeracyError(f"{error.filename or place}: can't read it: {reason(error)}") from error
    except Exception as error:  # tokenizers raises bare Exceptions
        cause = f"{error} is missing" if isinstance(error, KeyError) else reason(error)
        raise NumeracyError(f"{place}: damaged: {cause}") from error
