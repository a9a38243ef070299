import json

import numpy as np

from numeracy_jax.data.corpus import SAMPLE
from numeracy_jax.data.labelled_texts import LABELLED_TEXTS
from numeracy_jax.experiments.config import DataSettings, read_config
from numeracy_jax.experiments.config_file import load_config
from numeracy_jax.experiments.datasets import Datasets, load_datasets
from numeracy_jax.experiments.planning import plan_run
from numeracy_jax.experiments.setup import build_task


def test_more_training_data_never_brings_in_held_out_records(tmp_path):
    tested = LABELLED_TEXTS.records(SAMPLE, "test")[0]
    records = [
        {"text": "new", "numerals": []},
        {"text": "theirs", "numerals": [], "split": "test"},
        {"text": tested.text, "numerals": tested.numerals},
    ]
    (file := tmp_path / "more.json").write_text(json.dumps(records))
    data = DataSettings(sample=True, extra_path=str(file), pretrain_path=str(file))
    datasets = load_datasets(LABELLED_TEXTS, data)
    assert [record.text for record in datasets.pretrain] == ["new"]
    assert datasets.train == LABELLED_TEXTS.records(SAMPLE, "train") + datasets.pretrain


def test_pretraining_comes_first(tiny_encoder, headlines):
    settings = read_config(load_config("nuer.py", {"encoder": tiny_encoder, "train.epochs": 2}))
    records = LABELLED_TEXTS.records(str(headlines), "train")
    plan = plan_run(build_task(settings)[0], Datasets(records[20:], records[:20], {}), settings)
    order = np.concatenate(plan.rows)
    epochs = [sorted(part) for part in np.split(order, [20, 120])]
    assert epochs == [list(range(20)), list(range(20, 120)), list(range(20, 120))]
    assert len(plan.epoch_ends) == 3
    for end, count in zip(plan.epoch_ends, (20, 120, 220), strict=True):
        seen = [sum(map(len, plan.rows[: step * plan.layout.rows])) for step in (end - 1, end)]
        assert seen[0] < count <= seen[1]


def test_a_limit_draws_training_records_by_the_seed_and_leaves_the_tests_alone():
    whole = load_datasets(LABELLED_TEXTS, DataSettings(sample=True))
    limited = DataSettings(sample=True, train_limit=30)
    one, again, other = (load_datasets(LABELLED_TEXTS, limited, seed) for seed in (0, 0, 1))
    assert one == again and one.train != other.train
    assert len(one.train) == 30 and set(one.train) < set(whole.train)
    assert one.held_out == whole.held_out
