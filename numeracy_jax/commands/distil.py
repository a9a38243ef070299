"""numeracy distil --squad=DIR --titles=PATH[#COLUMN] ... --workdir=DIR

Rebuilds the bundled tagger into DIR/tagger, and prints its scores. The same command resumes.
"""

import json
import pathlib

from absl import flags

from numeracy_jax.commands.options import Options
from numeracy_jax.errors import NumeracyError


def run(arguments: list[str]) -> None:
    options = Options(__doc__)
    options.add(flags.DEFINE_string, "squad", None, "The folder of SQuAD v1.1's two files.")
    options.add(flags.DEFINE_multi_string, "titles", None, "A file or folder of titles.")
    options.add(flags.DEFINE_string, "workdir", "runs/distil", "A local folder.")
    options.add(flags.DEFINE_string, "base", None, "A tagger's folder, to adapt without a teacher.")
    if options.parse(arguments) or not (options.squad and options.titles):
        raise NumeracyError("distil needs --squad and --titles, and takes no other arguments")

    from numeracy_jax.distil.recipe import Recipe, distil
    from numeracy_jax.training import runtime

    runtime.keep_freed_memory()
    base = pathlib.Path(options.base) if options.base else None
    scores = distil(options.squad, options.titles, pathlib.Path(options.workdir), Recipe(), base)
    f1 = {name: round(metrics["six_type_f1"], 2) for name, metrics in scores.items()}
    print(json.dumps(f1, indent=2))
