import os

import jax
import pytest

from numeracy_jax.parallel import hosts
from numeracy_jax.training.compilation_cache import cache_compilations


@pytest.mark.parametrize("chosen", [None, "/shared/cache"])
def test_several_hosts_use_only_a_cache_that_the_user_chose(monkeypatch, chosen):
    monkeypatch.setattr(os, "environ", {"JAX_COMPILATION_CACHE_DIR": chosen} if chosen else {})
    monkeypatch.setattr(jax.distributed, "initialize", lambda *_, **__: None)
    cache_compilations()
    names = ("jax_compilation_cache_dir", "jax_enable_preemption_service")
    before = {name: jax.config.values[name] for name in names}
    try:
        jax.config.update("jax_compilation_cache_dir", os.environ["JAX_COMPILATION_CACHE_DIR"])
        hosts.connect("127.0.0.1:1", 2, 0)
        assert jax.config.values["jax_compilation_cache_dir"] == chosen
    finally:
        for name, value in before.items():
            jax.config.update(name, value)
