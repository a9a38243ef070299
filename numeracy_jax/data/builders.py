"""TFDS builders, which prepare each corpus once from its download or from a user's files.

A record's text fields are stored as text, and its other fields as JSON text.
"""

import contextlib
import dataclasses
import functools
import hashlib
import inspect
import os
import pathlib
import sys
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

import filelock
import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
import tensorflow_datasets as tfds
from etils import epath
from tensorflow_datasets.core import writer
from tensorflow_datasets.core.download import downloader
from tensorflow_datasets.core.utils import tqdm_utils
from tensorflow_datasets.datasets.squad import squad_dataset_builder as squad

import numeracy_jax
from numeracy_jax.data.cloze.corpus import CLOZE
from numeracy_jax.data.corpus import Corpus, Entry, as_published, assign_splits
from numeracy_jax.data.folders import data_files, fingerprint
from numeracy_jax.data.labelled_texts import LABELLED_TEXTS
from numeracy_jax.data.questions import ALL_QUESTIONS, QUESTIONS
from numeracy_jax.data.titles import TITLES
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.places import is_remote


class _ParquetWriter(writer.ExampleWriter):
    """TFDS's own, in 4.9.10, skips ever more records between its batches, and says nothing."""

    def write(self, path: epath.PathLike, examples: Iterable[tuple[Any, bytes]]) -> None:
        column = pa.array([example for _, example in examples], pa.binary())
        pq.write_table(pa.table({"data": column}), os.fspath(path))


class CorpusBuilder(tfds.core.GeneratorBasedBuilder, skip_registration=True):  # type: ignore[call-arg]
    """Builds from the file or folder at `path`, or without one from the public source."""

    VERSION = tfds.core.Version("1.0.0")
    corpus: ClassVar[Corpus[Any]]
    where_to_get: ClassVar[str] = "bring your own data"  # for data that can't be downloaded

    def __init__(
        self,
        path: str = "",
        encoding: str | None = None,
        official_split: bool = False,
        **kwargs: Any,
    ):
        self._path, self._encoding, self._official_split = path, encoding, official_split
        reading = _reading_fingerprint(self.corpus, path, encoding)
        # Named by content, so that changed files or readers never meet stale data.
        name = f"{fingerprint(path) if path else 'public'}_{reading}"
        name += "_official" * official_split
        config = tfds.core.BuilderConfig(name=name, version=self.VERSION)
        root = os.environ.get("TFDS_DATA_DIR")
        if not root or is_remote(root):  # hosts can't lock a bucket, and this is only a cache
            root = "~/tensorflow_datasets"
        kwargs.setdefault("data_dir", os.path.expanduser(root))
        super().__init__(config=config, file_format="parquet", **kwargs)

    def records(self) -> dict[str, list[Any]]:
        """Prepares the data if need be, and reads every split."""
        # Beside the data, so that it also holds between hosts that share that disk.
        with filelock.FileLock(os.path.join(self.data_dir_root, f".{self.name}.lock")):
            options = tfds.download.DownloadConfig(try_download_gcs=False)
            # TFDS prints to standard output, which is for data.
            with contextlib.redirect_stdout(sys.stderr), _progress_only_on_a_terminal():
                self.download_and_prepare(download_config=options)
            self.info.read_from_directory(self.data_dir)  # another process may have prepared it
        sources = self.as_data_source(deserialize_method="raw_bytes")
        splits = {}
        for split, source in sources.items():
            prepared = self.info.splits[split].num_examples
            if len(source) != prepared:
                raise NumeracyError(
                    f"{self.data_dir} holds {len(source)} of the {prepared} {split} records that"
                    " were prepared: delete that folder"
                )
            splits[split] = list(map(self._parse, source.data_source.__getitems__(range(prepared))))
        return splits

    def download(self, manager: tfds.download.DownloadManager) -> list[epath.Path]:
        """The official training file, and the one that published figures are measured on."""
        raise NumeracyError(f"{self.where_to_get}, and give it as --config.data.path")

    def _info(self) -> tfds.core.DatasetInfo:
        features = tfds.features.FeaturesDict({name: tfds.features.Text() for name in self._fields})
        return tfds.core.DatasetInfo(
            builder=self, description=self.__doc__, features=features, disable_shuffling=True
        )

    def _example_writer(self) -> writer.ExampleWriter:
        return _ParquetWriter(self.info.file_format)

    def _split_generators(self, manager: tfds.download.DownloadManager) -> dict[str, Any]:
        if self._path:
            entries = self.corpus.read(self._path, self._encoding, None, self._official_split)
        else:
            entries = self._public_entries(manager)
        splits = assign_splits(entries, self._path or self.name)
        return {name: self._generate_examples(records) for name, records in splits.items()}

    def _public_entries(self, manager: tfds.download.DownloadManager) -> list[Entry[Any]]:
        train, test = (self.corpus.read(str(file)) for file in self.download(manager))
        if self._official_split:
            return as_published(train, "train") + as_published(test, "test")
        return train + test

    def _generate_examples(self, records: list[Any]) -> Iterator[tuple[int, dict[str, Any]]]:
        for index, record in enumerate(records):
            values = {name: getattr(record, name) for name in self._fields}
            yield index, {
                name: value if self._fields[name] is str else msgspec.json.encode(value)
                for name, value in values.items()
            }  # fmt: skip

    def _parse(self, raw: memoryview) -> Any:
        # TFDS's own decoding goes through NumPy, and is many times slower.
        features = tfds.proto.tf_example_pb2.Example.FromString(bytes(raw)).features.feature
        values = {name: features[name].bytes_list.value[0] for name in self._fields}
        return self.corpus.record_type(
            **{
                name: values[name].decode() if kind is str else _decoder(kind).decode(values[name])
                for name, kind in self._fields.items()
            }
        )

    @functools.cached_property
    def _fields(self) -> dict[str, Any]:
        return {field.name: field.type for field in dataclasses.fields(self.corpus.record_type)}


class SquadNum(CorpusBuilder):
    """The questions of SQuAD v1.1 (Rajpurkar et al., 2016) that a number answers."""

    corpus: ClassVar[Corpus[Any]] = QUESTIONS

    def download(self, manager: tfds.download.DownloadManager) -> list[epath.Path]:
        official = squad.Builder.builder_configs["v1.1"]
        urls = [os.path.join(squad._URL, name) for name in (official.train_file, official.dev_file)]
        # TFDS's own ten retries would keep someone who is offline waiting for over three minutes.
        retries, downloader.MAX_RETRIES = downloader.MAX_RETRIES, 3
        try:
            return manager.download(urls)
        except Exception as error:  # requests and TFDS each have errors of their own
            raise NumeracyError(
                f"can't download {urls[0]} ({type(error).__name__}); put it and"
                f" {official.dev_file} in a folder, and give that as --config.data.path"
            ) from error
        finally:
            downloader.MAX_RETRIES = retries


class SquadAll(SquadNum):
    """Every question of SQuAD v1.1, in SQuAD-Num's splits."""

    corpus = ALL_QUESTIONS


class SquadNumLabels(SquadNum):
    """SQuAD-Num's answer sentences and questions, with a model-labelled type for each numeral."""

    corpus = LABELLED_TEXTS


class Numeracy600k(CorpusBuilder):
    """The article titles of Numeracy-600K (Chen et al., 2019)."""

    corpus = TITLES
    where_to_get = (
        "get Numeracy_600K_article_title.zip from https://github.com/aistairc/Numeracy-600K"
        " (any file of sentences will also do)"
    )


class Nquad(CorpusBuilder):
    """The cloze questions of NQuAD (Chen et al., 2021)."""

    corpus = CLOZE
    where_to_get = "get NQuAD from its makers (a file of headlines and articles will also do)"


def builder_of(corpus: Corpus[Any]) -> type[CorpusBuilder]:
    """The corpus's own builder, or else a plain one that reads `data.path`."""
    for builder in (SquadNum, SquadAll, SquadNumLabels, Numeracy600k, Nquad):
        if builder.corpus is corpus:
            return builder
    members = {"corpus": corpus, "__module__": __name__}
    # Registered, its name would be taken when a second run in this process asked for it.
    return type(corpus.name, (CorpusBuilder,), members, skip_registration=True)


_decoder = functools.cache(msgspec.json.Decoder)


@contextlib.contextmanager
def _progress_only_on_a_terminal() -> Iterator[None]:
    was_shown = tqdm_utils._active
    tqdm_utils._active = was_shown and sys.stderr.isatty()
    try:
        yield
    finally:
        tqdm_utils._active = was_shown


def _reading_fingerprint(corpus: Corpus[Any], path: str, encoding: str | None) -> str:
    """Covers the readers, and the files' names and encoding, which decide how they are read."""
    names = [os.path.basename(file) for file in data_files(path)] if path else []
    decisive = [_readers_digest(), _parser_source(corpus), names, encoding]
    return hashlib.sha256(repr(decisive).encode()).hexdigest()[:8]


def _parser_source(corpus: Corpus[Any]) -> bytes:
    """A task's own corpus may be defined outside this folder."""
    parse = getattr(corpus.parse, "func", corpus.parse)  # of a partial
    file = pathlib.Path(inspect.getfile(parse if inspect.isroutine(parse) else type(parse)))
    return file.read_bytes() if file.is_file() else b""


@functools.cache
def _readers_digest() -> str:
    package = pathlib.Path(numeracy_jax.__file__).parent
    patterns = (
        "data/**/*.py",
        "formats/**/*.py",
        "numerals/**/*.py",
        "numerals/**/*.toml",
        "bundled/squad*",
    )
    files = sorted(file for pattern in patterns for file in package.glob(pattern))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
