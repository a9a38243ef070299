"""Keeps compiled programs between runs of the program. A library call leaves that to its caller."""

import os

from numeracy_jax.training import processor


def cache_compilations() -> None:
    """Call it before JAX is imported. The user's own settings hold."""
    root = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    # Code compiled for one processor may not run on another that shares this home folder.
    folder = os.path.join(root, "numeracy_jax", "xla", processor.name().replace("/", " "))
    os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", folder)
    os.environ["NUMERACY_HOST_CACHE"] = folder  # so that `hosts.connect` knows it for ours
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0.05")
