import subprocess
import sys

SCRIPT = """
import jax
import numeracy_jax
from jax._src import xla_bridge
from numeracy_jax.tagger.bundled import tag_texts

texts = ["In 1850 some 77 of them left at 5, and 12 by 9", "Dies at 88"]
before = dict(jax.config.values)
on_cpu = numeracy_jax.tag(texts)
assert numeracy_jax.extract(texts)[1]
assert not xla_bridge.backends_are_initialized()
assert jax.config.values == before
assert tag_texts(texts, accelerated=True) == on_cpu
assert xla_bridge.backends_are_initialized()
"""


def test_tagging_starts_no_back_end_unless_asked_and_changes_no_setting(monkeypatch):
    monkeypatch.delenv("JAX_COMPILATION_CACHE_DIR")
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)


def test_the_commands_start_no_back_end(tmp_path):
    (file := tmp_path / "in.txt").write_text("Dies at 88\n")
    script = f"""
from jax._src import xla_bridge
from numeracy_jax.main import main
assert main(["numeracy", "tag", "{file}"]) == main(["numeracy", "extract", "{file}"]) == 0
assert not xla_bridge.backends_are_initialized()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
