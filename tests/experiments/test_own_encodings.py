import shutil

import gymnasium
import numpy as np
import pytest

import omaha_agents
import omaha_env
from omaha_env import Hand, Rules, Tables, encode, layout, register_encoding
from omaha_env.sb3 import make_vec_env
from omaha_experiments import run
from tests.experiments.support import TINY

SOURCE = """
import numpy as np
from scale import BIG

def grid(view):
    return np.stack([view.hole / 51, np.tile(view.pot[:, None] / BIG, 4)], axis=1)
"""


def ranks(view):
    return (view.hole[:, :, None] // 4 == np.arange(13)).sum(1)


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setattr("omaha_experiments.report.write_report", lambda path, *_, **__: path.touch())
    monkeypatch.setattr(omaha_env.encodings.registry, "_ENCODINGS", dict(omaha_env.encodings.registry._ENCODINGS))
    register_encoding("My-Ranks", ranks)


def test_a_registered_name_serves_in_every_interface():
    tables, aec = Tables(Rules(), 3, seed=0, encoding="my_ranks"), omaha_env.env(encoding="my-ranks")
    assert np.array_equal(tables.reset().obs, encode(tables.view(), "my-ranks"))
    assert np.array_equal(Tables.from_view(tables.view(), encoding="my-ranks").observe().obs, ranks(tables.view()))
    assert aec.observation_space("player_0")["observation"].shape == (13,)
    assert make_vec_env(2, encoding="my-ranks").reset().shape == (2, 13)
    assert gymnasium.make_vec("omaha_env:OmahaHiLo-v0", 2, encoding="my-ranks").reset()[0].shape == (2, 13)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: register_encoding("Cards-v0", ranks), "built-in"),
        (lambda: register_encoding("a.py:f", ranks), "letters, digits"),
        (lambda: register_encoding("mine", 3), "function of a View"),
        (lambda: layout("my-ranks"), "no `layout`"),
        (lambda: Tables(Rules(), 1, encoding="my-rank"), "Did you mean 'my-ranks'"),
        (lambda: run(TINY | {"study": {}}, overrides=["train.encoding=my-ranks"]), "only in this process"),
    ],
    ids=range(6),
)
def test_mistakes(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_config_takes_a_registered_name(tmp_path):
    run(TINY, tmp_path, {"train.encoding": "my-ranks", "tournament.snapshots": True})
    assert omaha_agents.load(tmp_path, trust_code=True).encoding.__name__ == "ranks"


@pytest.mark.parametrize("algorithm", ["maskable-ppo", "regularised-pg"])
def test_an_encoding_from_a_file_travels_with_the_agent_and_opens_only_with_trust(algorithm, tmp_path, omaha):
    (code := tmp_path / "code").mkdir()
    (code / "mine.py").write_text(SOURCE)
    (code / "scale.py").write_text("BIG = 100\n")
    run(TINY, tmp_path / "run", {"train.encoding": f"{code / 'mine.py'}:grid", "train.algorithm": algorithm})
    shutil.rmtree(code)
    assert sorted(path.name for path in (tmp_path / "run" / "agent" / "code").iterdir()) == ["mine.py", "scale.py"]
    with pytest.raises(ValueError, match="--trust-code"):
        omaha_agents.load(tmp_path / "run")
    agent = omaha_agents.load(tmp_path / "run", trust_code=True)
    assert encode(Hand(Rules()).view(), agent.encoding)[0, 1, 0] == 0.15
    command = ("tournament", tmp_path / "run", "call", "--hands", 8)
    assert (omaha(*command, "--trust-code").status, omaha(*command).status) == (0, 2)
