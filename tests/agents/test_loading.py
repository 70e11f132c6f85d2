import json
import shutil
import threading
from pathlib import Path

import cloudpickle
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn

import omaha_agents
from omaha_env import CALL, FOLD, Actions, Hand, Rules, Tables, encode
from omaha_env.sb3 import make_vec_env
from omaha_experiments import tournament

STORED = Path(__file__).parents[1] / "experiments" / "stored" / "run-1" / "agent"
BOT = """
import numpy as np
from omaha_env import CALL, FOLD

class Base:
    def act(self, view, rng):
        return np.full(len(view), CALL)

class Bold(Base):
    def act(self, view, rng):
        return view.max_raise

def timid(decision):
    return FOLD if decision.can_fold else CALL
"""


@pytest.fixture
def view():
    tables = Tables(Rules(seats=3), 64, seed=0)
    tables.reset()
    for _ in range(3):
        tables.play(omaha_agents.load("random").act(tables.view(), np.random.default_rng(0)))
    return tables.view()


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("spec", "move"), [("bot.py", 30), ("bot.py:Base", CALL), ("./bot.py:timid", FOLD), ("my_bots:Bold", 30)]
)
def test_own_code(here, spec, move):
    (here / "bot.py").write_text("\ufeff" + BOT.replace("\n", "\r\n"), "utf-8")
    (here / "my_bots.py").write_text(BOT)
    assert omaha_agents.load(spec).act(Hand(Rules(), seed=0).view(), None).tolist() == [move]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("equty", "Did you mean 'equity'.*random, call, raise, rules, equity"),
        ("", "There is no agent"),
        ("x" * 5000, "There is no agent"),
        ("missing.py", "There is no file missing.py"),
        ("bot.py:Bolt", "Did you mean|choices are: Base, Bold, timid"),
        ("broken.py", "failed with SyntaxError"),
        ("two.py", r"several agents \(A, B\)"),
        ("no_such_package:Bot", "failed with ModuleNotFoundError"),
        ("pathlib:Path", "is not an agent"),
        ("model.zip", "runs the code in it"),
        (".", "holds no agent"),
    ],
    ids=lambda value: value[:20],
)
def test_unknown_agents(here, spec, message):
    (here / "bot.py").write_text(BOT)
    (here / "broken.py").write_text("def")
    (here / "two.py").write_text("class A:\n act = 1\nclass B:\n act = 1")
    with pytest.raises(ValueError, match=message):
        omaha_agents.load(spec)


def test_a_built_in_name_wins_over_a_folder(here):
    shutil.copytree(STORED, here / "call")
    assert not hasattr(omaha_agents.load("Call"), "network")
    assert hasattr(omaha_agents.load("./call"), "network")


def test_a_function_sees_one_plain_decision():
    hand, seen = Hand(Rules(), [300, 200], 1, ["As2s9c9d", "KcKdJhTh"], "3c4d8h"), []
    hand.raise_to(30)
    hand.call()
    omaha_agents.from_function(lambda decision: seen.append(decision) or CALL).act(hand.view(), None)
    [decision] = seen
    assert (decision.hole, decision.board, decision.stacks) == ([51, 3, 28, 29], [4, 9, 26], [270, 170])
    assert (decision.betting, decision.pot, decision.history) == ("pot-limit", 60, [(0, 1, 30, 25), (0, 0, CALL, 20)])


@pytest.mark.parametrize("algorithm", [MaskablePPO, PPO, A2C, DQN])
@pytest.mark.parametrize("encoding", ["cards", "tokens"])
def test_an_sb3_model_plays_as_it_would_itself_and_survives_saving(algorithm, encoding, view, tmp_path):
    settings = {"buffer_size": 10} if algorithm is DQN else {}
    model = algorithm("MlpPolicy", make_vec_env(2, encoding=encoding, bet_sizes=[0.7]), seed=0, **settings)
    actions = Actions(view.rules, [0.7])
    masks = {"action_masks": actions.mask(view)} if algorithm is MaskablePPO else {}
    expected = actions.to_moves(view, model.predict(encode(view, encoding), deterministic=True, **masks)[0], "nearest")
    omaha_agents.save(omaha_agents.from_sb3(model, encoding, [0.7], greedy=True), tmp_path)
    assert omaha_agents.load(tmp_path).act(view, np.random.default_rng(0)).tolist() == expected.tolist()


def test_a_torch_network_is_masked_frozen_and_can_sit_at_any_table(view):
    network = nn.Linear(encode(view).shape[1], 6)
    agent = omaha_agents.from_torch(network)
    scores = network(torch.from_numpy(encode(view))).masked_fill(
        ~torch.from_numpy(Actions(view.rules).mask(view)), -1e9
    )
    nn.init.zeros_(network.weight)
    np.testing.assert_allclose(agent.probabilities(view)[1], scores.softmax(1).detach(), atol=1e-6)
    limit = omaha_agents.from_torch(nn.Linear(encode(view).shape[1], 3))
    for rules in (Rules("limit", seats=9), Rules("no-limit")):
        assert tournament([agent, limit], rules, 200)["failures"] == []


@pytest.mark.parametrize(
    ("shape", "message"), [((10, 6), "Give the encoding that it was trained with"), ((None, 5), "Give the bet sizes")]
)
def test_a_network_that_does_not_fit(view, shape, message):
    with pytest.raises(ValueError, match=message):
        omaha_agents.from_torch(nn.Linear(shape[0] or encode(view).shape[1], shape[1]))


def test_only_what_can_be_opened_is_saved(view, tmp_path):
    locked = omaha_agents.from_torch(nn.Linear(encode(view).shape[1], 6))
    locked.network.lock, locked.network.__class__ = threading.Lock(), type("Own", (nn.Linear,), {})
    for agent in (locked, omaha_agents.load("rules")):
        with pytest.raises(ValueError, match=r"Only an agent|cannot be saved.*lock"):
            omaha_agents.save(agent, tmp_path / "agent")
    assert not (tmp_path / "agent").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3}, "upgrade"),
        ({"layers": ["os.system"]}, "is not a layer"),
        ({"layers": ["linear"]}, "Unexpected key"),
        ({"encoding": "os:system"}, "encoding cannot be"),
        ({"rules": {"seats": 1}}, "seats must be"),
    ],
)
def test_a_changed_agent_folder(tmp_path, change, message):
    folder = shutil.copytree(STORED, tmp_path / "agent")
    (folder / "agent.json").write_text(json.dumps(json.loads((STORED / "agent.json").read_text()) | change))
    with pytest.raises(ValueError, match=f"(?s)cannot be opened.*{message}"):
        omaha_agents.load(folder)


@pytest.mark.parametrize(("name", "message"), [("agent.json", "not JSON"), ("weights.safetensors", "damaged")])
def test_a_cut_off_agent_folder(tmp_path, name, message):
    folder = shutil.copytree(STORED, tmp_path / "agent")
    (folder / name).write_bytes((STORED / name).read_bytes()[:-20])
    with pytest.raises(ValueError, match=message):
        omaha_agents.load(folder)


def test_from_sb3_reads_the_models_environment_and_its_normalisation(view, tmp_path):
    env = VecNormalize(make_vec_env(16, betting="no-limit", encoding="cards-canonical", bet_sizes=(0.25, 3.0), seed=0))
    model = MaskablePPO("MlpPolicy", env, n_steps=8, n_epochs=1, seed=0).learn(128)
    omaha_agents.save(omaha_agents.from_sb3(model, greedy=True), tmp_path)
    agent, actions = omaha_agents.load(tmp_path), Actions(view.rules, (0.25, 3.0))
    observations = env.normalize_obs(encode(view, "cards-canonical"))
    chosen = model.predict(observations, deterministic=True, action_masks=actions.mask(view))[0]
    assert agent.act(view, np.random.default_rng(0)).tolist() == actions.to_moves(view, chosen).tolist()
    assert agent.rules == Rules("no-limit")
    with pytest.raises(ValueError, match="environment has encoding='cards-canonical-v0', not 'cards'"):
        omaha_agents.from_sb3(model, "cards")

    model.save(tmp_path / "model.zip")
    env.save(tmp_path / "statistics.pkl")
    loaded, settings = (
        MaskablePPO.load(tmp_path / "model.zip"),
        {"encoding": "cards-canonical", "bet_sizes": (0.25, 3.0)},
    )
    with pytest.raises(ValueError, match="trained under VecNormalize, whose statistics are not in its zip"):
        omaha_agents.from_sb3(loaded, **settings)
    fresh = VecNormalize(env.venv)
    with pytest.raises(ValueError, match="its VecNormalize is a new one"):
        omaha_agents.from_sb3(MaskablePPO.load(tmp_path / "model.zip", fresh))
    with pytest.raises(ValueError, match="must be a VecNormalize, the path of a saved one"):
        omaha_agents.from_sb3(loaded, **settings, vec_normalize=tmp_path / "model.zip")
    for statistics in (tmp_path / "statistics.pkl", env):
        again = omaha_agents.from_sb3(loaded, **settings, greedy=True, vec_normalize=statistics)
        assert again.act(view, np.random.default_rng(0)).tolist() == actions.to_moves(view, chosen).tolist()


@pytest.mark.parametrize("wrap", [lambda env: env, lambda env: VecNormalize(env, norm_obs=False)])
@pytest.mark.parametrize("algorithm", [PPO, DQN])
def test_a_zip_whose_observations_were_not_normalised_needs_no_statistics(algorithm, wrap, view, tmp_path):
    settings = {"n_steps": 8, "n_epochs": 1} if algorithm is PPO else {"buffer_size": 200}
    model = algorithm("MlpPolicy", wrap(make_vec_env(8, betting="no-limit", seed=0)), seed=0, **settings).learn(64)
    model.save(tmp_path / "model.zip")
    agents = [omaha_agents.from_sb3(own, greedy=True) for own in (model, algorithm.load(tmp_path / "model.zip"))]
    assert np.array_equal(*(agent.act(view, np.random.default_rng(0)) for agent in agents))


def test_a_dqn_from_a_zip_is_refused_or_warned_about_by_what_the_zip_shows(tmp_path):
    env = make_vec_env(8, seed=0)
    DQN("MlpPolicy", VecNormalize(env), buffer_size=200, seed=0).learn(64).save(tmp_path / "model.zip")
    with pytest.raises(ValueError, match="was trained under VecNormalize, whose"):
        omaha_agents.from_sb3(DQN.load(tmp_path / "model.zip"))
    with pytest.warns(UserWarning, match="If this model was trained under VecNormalize"):
        omaha_agents.from_sb3(DQN.load(tmp_path / "model.zip", env))


def test_two_bots_each_get_their_own_module_of_one_name(here):
    for folder, move in (("old", -1), ("new", 25)):
        (here / folder).mkdir()
        (here / folder / "strategy.py").write_text(f"MOVE = {move}")
        (here / folder / "bot.py").write_text("import strategy\ndef decide(decision): return strategy.MOVE")
    bots = [omaha_agents.load(f"{folder}/bot.py") for folder in ("old", "new")]
    for both in (bots, cloudpickle.loads(cloudpickle.dumps(bots))):
        assert [bot.act(Hand(Rules(), seed=0).view(), None)[0] for bot in both] == [CALL, 25]
