"""numeracy reproduce --workdir=DIR [--preset=small|paper] [--config.key=value ...]
numeracy reproduce --record [--replace] [--note=TEXT] [WORKDIR ...]

Runs both papers' experiments side by side, and writes DIR/report.html and DIR/report.md. The same
command again goes on where it stopped. An override applies to every row whose config has the key.

With --record, keeps finished runs as small files in results/, and rewrites docs/results.md.
A --page that ends in .html gets the whole report of those files.
"""

import sys

from absl import flags
from etils import epath

from numeracy_jax.commands.options import Options, split_overrides
from numeracy_jax.commands.sweep import add_devices_per_run
from numeracy_jax.data.folders import data_files
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.places import find_place

_SOURCES = {
    "squad": "A folder with SQuAD v1.1's train and dev files. By default they are downloaded.",
    "labelled_titles": "Labelled titles, for NuER's test out of domain.",
    "titles": "Numeracy-600K or other titles, for FITB.",
    "nquad": "NQuAD's questions.",
    "finnum": "A folder with FinNum's train and dev files.",
    "numhg": "A folder with the train and dev files of NumEval's task 3.",
}
_FROM_RECORDS = (
    "`numeracy reproduce --record` writes this page from the files in `results/`, and with"
    " `--page=report.html` adds the data's tables, ablations, errors, curves and commands."
)
_FROM_WORKDIR = "`numeracy reproduce` wrote this page from the runs in its workdir."


def run(arguments: list[str]) -> None:
    options = Options(__doc__)
    options.add(flags.DEFINE_string, "workdir", None, "Where the runs and the report go.")
    options.add(flags.DEFINE_enum, "preset", "sample", ["sample", "small", "paper"], "What to run.")
    options.add(flags.DEFINE_list, "only", [], "Names of rows, or patterns such as 'jem*'.")
    options.add(flags.DEFINE_list, "seeds", ["0"], "Each row runs once for each.")
    for source, meaning in _SOURCES.items():
        options.add(flags.DEFINE_string, source, None, meaning)
    options.add(flags.DEFINE_bool, "report_only", False, "Run nothing, and write the report.")
    options.add(flags.DEFINE_bool, "record", False, "Record the given runs or suites.")
    options.add(flags.DEFINE_bool, "replace", False, "Drop the older seeds of what is recorded.")
    options.add(flags.DEFINE_string, "note", "", "What the page should say of the recorded runs.")
    options.add(flags.DEFINE_string, "results", "results", "The folder that --record fills.")
    options.add(flags.DEFINE_string, "page", "docs/results.md", "The page that --record writes.")
    add_devices_per_run(options)
    options.add_hosts()
    arguments, overrides = split_overrides(arguments)
    named = options.parse(arguments)

    if options.record:
        _record([*named, *filter(None, [options.workdir])], options)
    elif named:
        raise NumeracyError(f"unexpected {named[0]!r}; did you mean --workdir or --record?")
    elif not options.workdir:
        raise NumeracyError("reproduce needs a --workdir")
    elif options.report_only:
        _report(find_place(options.workdir))
    else:
        _reproduce(options, overrides)


def _reproduce(options: Options, overrides: dict[str, str]) -> None:
    seeds, paths, workdir = _seeds(options.seeds), _paths(options), find_place(options.workdir)

    from numeracy_jax.parallel import hosts, slots
    from numeracy_jax.reproduce.workdir import SuiteRun

    slots.leave_accelerators_to_runs()
    suite = SuiteRun(workdir, options.preset, options.only, paths, overrides)
    options.join_hosts()
    suite.run(seeds, options.devices_per_run)
    with hosts.failing_together():
        if hosts.is_leader():
            _report(workdir)
    if suite.failures:
        raise NumeracyError(f"these failed, and the report says why: {', '.join(suite.failures)}")


def _report(workdir: epath.Path) -> None:
    from numeracy_jax.reproduce.report.pages import whole_report, write_page
    from numeracy_jax.reproduce.workdir import read_workdir

    blocks = whole_report(read_workdir(workdir), _FROM_WORKDIR)
    for name in ("report.md", "report.html"):
        _say_written(write_page(workdir / name, blocks))


def _record(workdirs: list[str], options: Options) -> None:
    from numeracy_jax.reproduce.records import read_records, record
    from numeracy_jax.reproduce.report.pages import whole_report, write_page
    from numeracy_jax.reproduce.report.sections import compose

    results, page = find_place(options.results), find_place(options.page)
    if not page.parent.exists():
        raise NumeracyError(f"{page.parent}: no such folder; record in a checkout, or give --page")
    folders = [find_place(workdir) for workdir in workdirs]
    for change in record(folders, results, options.replace, options.note):
        print(change, file=sys.stderr)
    contents = whole_report if page.suffix == ".html" else compose
    _say_written(write_page(page, contents(read_records(results), _FROM_RECORDS)))


def _seeds(texts: list[str]) -> list[int]:
    if not (texts and all(text.isdecimal() and int(text) < 2**32 for text in texts)):
        raise NumeracyError(f"--seeds={','.join(texts)}: give whole numbers, as in --seeds=0,1,2")
    return list(dict.fromkeys(map(int, texts)))


def _paths(options: Options) -> dict[str, str]:
    paths = {source: path for source in _SOURCES if (path := getattr(options, source))}
    for source, path in paths.items():
        if options.preset == "sample":
            raise NumeracyError(f"--{source} needs --preset=small or --preset=paper")
        data_files(path)  # refuses a path that holds none
    return paths


def _say_written(files: list[epath.Path]) -> None:
    for file in files:
        print(f"Wrote {file}.", file=sys.stderr)
