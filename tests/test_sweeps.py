import pytest
from hypothesis import given
from hypothesis import strategies as st

from batchmill import BatchmillError
from batchmill.workflow.project import Project

HDC = {"kind": "hdc", "from": "demo-levels", "encoder": "rff-gvsa"}


@pytest.fixture(scope="module")
def load(root):
    return lambda datasets, **rest: Project(root, {"datasets": datasets, **rest}).config


def test_each_combination_is_a_data_set_whatever_the_order_of_keys(load):
    config = load({"s": {**HDC, "sweep": {"gamma": [0.3, 1.0], "dim": [1000, "1e4"]}}}, build="s")
    assert config.build == [f"s@dim={dim},gamma={gamma}" for dim in (1000, "1e4") for gamma in (0.3, 1.0)]
    assert [(config.datasets[name].dim, config.datasets[name].gamma) for name in config.build] == [
        (dim, gamma) for dim in (1000, 10000) for gamma in (0.3, 1.0)
    ]
    assert config.wanted == ["demo-fashion", "demo-split", "demo-levels", *config.build]


def test_data_sets_below_a_sweep_follow_it(load):
    config = load({"demo-split": {"sweep": {"parts.val.size": [10, 20]}}}, build="demo-hdc")
    assert config.lineage(config.build[1]) == [
        *(f"demo-{stage}@parts.val.size=20" for stage in ("hdc", "levels", "split")),
        "demo-fashion",
    ]
    part = config.datasets["demo-split@parts.val.size=20"].parts["val"]
    assert (part.size, part.fraction, part.source) == (20, None, "train")


def test_a_key_that_is_swept_twice_is_told_apart(load):
    config = load({"demo-split": {"sweep": {"seed": [1]}}, "demo-hdc": {"sweep": {"seed": [2]}}}, build="demo-hdc")
    assert config.build == ["demo-hdc@demo-levels.seed=1,seed=2"]
    assert [getattr(config.datasets[name], "seed", None) for name in config.wanted] == [None, 1, None, 2]


def test_the_parent_can_be_swept_and_one_member_can_be_named(load):
    sweep = {"kind": "quantize", "sweep": {"from": ["isolet", "ucihar"], "range": [[-1, 1]]}}
    config = load({"q": sweep, "h": {**HDC, "from": "q@from=ucihar,range=-1_1"}}, build="h")
    assert config.wanted == ["ucihar", "q@from=ucihar,range=-1_1", "h"]


@given(st.lists(st.text(min_size=1), min_size=1, max_size=4, unique=True))
def test_any_values_give_distinct_file_names(load, credits):
    config = load({"demo-fashion": {"sweep": {"credit": credits}}}, build="demo-fashion")
    assert [config.datasets[name].credit for name in config.build] == credits
    assert not any(set(name) & set("/{} ") for name in config.build)


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ({"dim": 5}, r"s\.sweep\.dim: must be a list"),
        ({"dim": []}, "one or more"),
        ({"dim": [5, 5]}, "twice"),
        ({"dimm": [5]}, r"dimm: unknown key; did you mean 'dim'"),
        ({"order": [8, 300]}, r"s@order=300\.order"),
        ({"from": ["s"]}, "from: .*s"),
        ({"dim": [*range(1, 200)], "seed": [*range(200)]}, "over 10,000"),
        ([1], "must hold keys"),
    ],
)
def test_a_bad_sweep_is_named(load, sweep, message):
    with pytest.raises(BatchmillError, match=message):
        load({"s": {**HDC, "sweep": sweep}})


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ("demo-hdk", "evaluate.0: no data set 'demo-hdk'; did you mean 'demo-hdc'"),
        ({"dataset": "mnist", "test": "val"}, "evaluate.0.test: mnist has no part 'val'"),
        ({"dataset": "mnist", "seed": 1}, "evaluate.0.seed: unknown key; did you mean 'seeds'"),
        ("nb101", "evaluate a `predictor`"),
    ],
)
def test_a_bad_evaluation_is_named(load, item, message):
    with pytest.raises(BatchmillError, match=message):
        load({}, evaluate=[item])
