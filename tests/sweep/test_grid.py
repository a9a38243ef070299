import pytest
from etils import epath

from numeracy_jax.errors import NumeracyError
from numeracy_jax.experiments.sweep.grid import make_grid
from numeracy_jax.experiments.sweep.jobs import Outcome
from numeracy_jax.experiments.sweep.table import make_table


def grid(*varied, **overrides):
    return make_grid("nuer.py", overrides, varied, epath.Path("sweep"))


def test_every_setting_runs_once_before_any_runs_twice():
    points = grid("train.learning_rate=1e-4,0.01", "seed=3,4")
    assert [tuple(point.settings.values()) for point in points] == [
        *((3, 1e-4), (3, 0.01), (4, 1e-4), (4, 0.01))
    ]
    assert points[0].job.workdir == "sweep/seed=3,train.learning_rate=0.0001"
    respelt = grid("seed=03", "train.learning_rate=0.00010")
    assert respelt[0].job.workdir == points[0].job.workdir


def test_values_that_are_paths_get_folders_of_their_own():
    names = [point.job.name for point in grid(f"encoder=a/b,a_b,a//b,../..,{'x' * 300}")]
    assert len(set(names)) == 5
    assert all("/" not in name and len(name) < 255 for name in names)


@pytest.mark.parametrize(
    ("varied", "message"),
    [
        (["seed"], "give a key and its values"),
        (["learning_rate=1,2"], "did you mean train.learning_rate"),
        (["seed=0,x"], "isn't of type int"),
        (["train.epochs=1,0"], "train.epochs"),
        (["seed=1,01"], "a value is given twice"),
        (["seed=1", "seed=2"], "key is given twice"),
        (["precision=float32"], "key is given twice"),
        (["preset=small,paper"], "make a sweep for each"),
        (
            [
                f"{key}={','.join(map(str, range(1, 23)))}"
                for key in ("seed", "train.epochs", "train.batch_size")
            ],
            "10,648 runs",
        ),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(varied, message):
    with pytest.raises(NumeracyError, match=message):
        grid(*varied, precision="auto")


def test_the_table_chooses_on_validation_among_settings_whose_runs_all_ended():
    scores = {"a": [(50, 99), (54, 97)], "b": [(60, 10), (66, 20)], "c": [(90, 90), None]}
    settings = [{"seed": seed, "encoder": name} for name in scores for seed in range(2)]
    outcomes = [
        Outcome("", {"f1": pair[0]}, {"f1": pair[1]}) if pair else Outcome("", error="diverged")
        for pairs in scores.values()
        for pair in pairs
    ]
    assert make_table(settings, outcomes, "f1").splitlines() == [
        "encoder  runs    validation f1  test f1",
        "b        2       63.00 ± 4.24   15.00 ± 7.07  best on validation",
        "a        2       52.00 ± 2.83   98.00 ± 1.41",
        "c        1 of 2  90.00          90.00",
    ]
