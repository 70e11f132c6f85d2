"""Any torch module, and any `Learner`, in a run."""

import contextlib
import json
import re
import shutil
import subprocess
import sys
from collections import defaultdict, deque
from pathlib import Path

import numpy as np
import pytest
import torch

import omaha_agents
from omaha_agents.networks import Transformer
from omaha_env import Hand, Rules, Tables, encode
from omaha_experiments import Learner, run
from omaha_experiments.spreadsheets import read_metrics
from omaha_experiments.training.checkpoints import latest_checkpoint
from omaha_experiments.training.job import TrainingJob
from tests.env.support import pick
from tests.experiments.support import OMAHA, TINY, outcome

SMALL = {"rules": TINY["rules"], "train": TINY["train"] | {"algorithm": "regularised-pg"}}
PAGE = (Path(__file__).parents[2] / "docs" / "own-algorithms.md").read_text("utf-8")
RECIPES = dict(re.findall(r"```python\n# (\w+\.py)\n(.*?)```", PAGE, re.DOTALL))
NET = """
import threading, torch
from torch import nn

class Net(nn.Module):
    def __init__(self, inputs, outputs, fault=None):
        super().__init__()
        self.fault, self.steps = fault, 0
        self.body = nn.Sequential(nn.LazyLinear(8), nn.LayerNorm(8), nn.Dropout(0.2))
        self.body.append(nn.Linear(8, outputs + (fault == "wide")))
        self.unused, self.lock = nn.Linear(2, 2), threading.Lock() if fault == "lock" else None

    def forward(self, obs):
        logits = self.body(obs)
        if self.fault == "in place":
            return logits.exp().mul_(2)
        if self.fault == "squeezed":
            return logits.squeeze()
        self.steps += self.training
        if self.fault == "nan" and self.training and self.steps > 6:
            return logits * torch.nan
        if self.fault == "random":
            return logits + torch.rand(1)
        return {"pair": (logits, 0), "frozen": logits.detach()}.get(self.fault, logits)
"""


@pytest.fixture(autouse=True)
def in_a_folder_with_code(monkeypatch, tmp_path):
    monkeypatch.setattr("omaha_experiments.report.write_report", lambda path, *_, **__: path.touch())
    monkeypatch.chdir(tmp_path)
    for name, source in (RECIPES | {"net.py": NET}).items():
        Path(name).write_text(source)


def die_at(monkeypatch, decisions):
    record = TrainingJob._record
    monkeypatch.setattr(
        TrainingJob, "_record", lambda job, now, *rest: record(job, now, *rest) if now < decisions else 1 / 0
    )


def test_the_recipes_are_short():
    assert len(RECIPES["gru.py"].splitlines()) <= 15
    assert len(RECIPES["reinforce.py"].splitlines()) <= 40


def test_the_gru_recipe_trains_and_its_folder_beats_call_in_a_new_process():
    train = {
        "algorithm": "regularised-pg",
        "network": "gru.py:Net",
        "decisions": 60_000,
        "tables": 256,
        "batch_size": 256,
    }
    run({"rules": {"betting": "limit"}, "train": train | {"evaluation": False}}, "run")
    Path("gru.py").unlink()
    command = [*OMAHA, "tournament", "run", "--field", "call", "--hands", "4000", "--json", "--trust-code"]
    assert json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["standings"][0]["ci95"][0] > 10


@pytest.mark.parametrize(
    "changes",
    [{"train.algorithm": "reinforce.py:Reinforce"}, {"train.network": "net.py:Net"}],
    ids=["learner", "module"],
)
def test_a_run_of_your_own_resumes_with_its_curve_whole(changes, monkeypatch):
    changes = changes | {"tournament": {"agents": ["call"], "snapshots": True, "hands": 8}}
    assert len(run(SMALL, "whole", changes)["standings"]) > 4
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        die_at(patch, 1400)
        run(SMALL, "broken", changes)
    assert 0 < latest_checkpoint(Path("broken/checkpoints"))["decisions"] < 1400
    with pytest.raises(ValueError, match="--trust-code") if "train.network" in changes else contextlib.nullcontext():
        run(SMALL, "broken", changes)  # whose snapshots, for the tournament, are not this process's
    with omaha_agents.trusted_code():
        run(SMALL, "broken", changes)
    assert outcome(Path("broken")) == outcome(Path("whole"))
    assert "vs/call" in read_metrics(Path("broken"))[-1]


FUNCTION = """
import omaha_agents, pathlib, time

def train(job):
    saved = job.folder / "mine.txt"
    for decisions in range(int(saved.read_text()) + 100 if saved.exists() else 100, 501, 100):
        job.report(decisions, loss=1 / decisions)
        if decisions == 300 and not pathlib.Path("died").exists():
            pathlib.Path("died").touch()
            raise MemoryError
        saved.write_text(str(decisions))
    return omaha_agents.load("call")
"""


def test_a_training_function_that_resumes_keeps_its_earlier_rows(caplog):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    Path("mine.py").write_text(FUNCTION)
    config = {"train": {"algorithm": "mine.py:train", "decisions": 500, "evaluation": False}}
    with pytest.raises(ValueError, match="MemoryError"):
        run(config, "run")
    with Path("run/metrics.csv").open("a") as file:
        file.write("40")  # cut off by a kill
    run(config, "run")
    assert [row["decisions"] for row in read_metrics(Path("run"))] == [100, 200, 300, 400, 500]
    assert [event.step for event in EventAccumulator("run/tensorboard").Reload().Scalars("loss")] == [
        100,
        200,
        300,
        400,
        500,
    ]
    assert "not saved" in caplog.text


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"network_options": {"fault": "wide"}}, r"logits of the shape \(5, 3\), but it returned \(5, 4\)"),
        ({"network_options": {"fault": "pair"}}, "but it returned a tuple"),
        ({"network_options": {"fault": "lock"}}, "cannot be saved.*Keep open files, locks"),
        ({"network_options": {"fault": "frozen"}}, "no gradient"),
        ({"network_options": {"fault": "random"}}, "must not be random"),
        ({"network_options": {"size": 3}}, r"built as Net\(177, 3, \*\*network_options\).*'size'"),
        ({"network": "net.py:Nett"}, "nothing called 'Nett'. The choices are: Net"),
        ({"network_options": {"fault": "in place"}}, "gradient cannot be worked out"),
        ({"network_options": {"fault": "squeezed"}}, r"shape \(1, 3\), but it returned \(3,\)"),
        ({"algorithm": "reinforce.py:Reinforce", "start": "nobody"}, "no agent 'nobody'"),
        ({"network": "net.py"}, "must name a torch module"),
        ({"network": "transformr"}, "Did you mean 'transformer'"),
        ({"network": "transformer", "encoding": "cards"}, "set train.encoding to tokens"),
        ({"network": [8], "network_options": {"a": 1}}, "not for widths"),
        ({"algorithm": "ppo"}, "use regularised-pg"),
        ({"device": "cuda:7", "workers": 2}, "no cuda:7 device"),
        ({"algorithm": "reinforce.py:Reinforce", "workers": 2}, "parallel = True"),
        ({"algorithm": "omaha_experiments:Learner"}, "must define agent and learn"),
        ({"algorithm": "json:dumps", "workers": 2}, "write a Learner"),
    ],
    ids=range(19),
)
def test_what_cannot_train_is_refused_before_anything_is_written(changes, message):
    with pytest.raises(ValueError, match=f"(?s){message}"):
        run(SMALL | {"train": SMALL["train"] | {"network": "net.py:Net"} | changes}, "run")
    assert not Path("run").exists()


def test_tokens_with_plain_widths_get_a_warning(caplog):
    run(SMALL, "run", {"train.encoding": "tokens", "train.decisions": 1})
    assert "transformer" in caplog.text


def test_weights_that_turn_nan_stop_the_run_and_leave_the_last_good_checkpoint():
    with pytest.raises(ValueError, match="weights turned NaN"):
        run(
            SMALL,
            "run",
            {"train.network": "net.py:Net", "train.network_options": {"fault": "nan"}, "train.checkpoint_every": 1},
        )
    policy = latest_checkpoint(Path("run/checkpoints"))["workers"][0]["learner"]["algorithm"]["policy"]
    assert all(part.isfinite().all() for part in policy.values())
    assert not Path("run/agent").exists()


def test_a_file_edited_during_a_run_is_saved_as_it_was(monkeypatch):
    record = TrainingJob._record
    monkeypatch.setattr(
        TrainingJob, "_record", lambda *arguments: (Path("net.py").write_text("oops("), record(*arguments))
    )
    run(SMALL, "run", {"train.network": "net.py:Net"})
    assert Path("run/agent/code/net.py").read_text() == NET


def test_a_module_from_a_script_or_a_package_opens_in_a_new_process_only_with_trust():
    Path("mine").mkdir()
    nets = "from torch import nn\nfrom .parts import Bend\nclass Inner(nn.Sequential):\n"
    nets += "    def __init__(self): super().__init__(nn.Linear(397, 6), Bend())"
    for name, source in {"__init__": "", "parts": "from torch.nn import GELU as Bend", "nets": nets}.items():
        Path("mine", f"{name}.py").write_text(source)
    show = "; print(agent.probabilities(Hand(Rules(), seed=0).view())[1].tolist())"
    start = "import omaha_agents, torch; from omaha_env import Hand, Rules\n"
    script = "from mine.nets import Inner\nclass Outer(torch.nn.Module):\n"
    script += "    def forward(self, obs): return 3 * self.inner(obs)\n"
    script += (
        "net = Outer(); net.inner = Inner(); agent = omaha_agents.from_torch(net); omaha_agents.save(agent, 'agent')"
    )
    saved = subprocess.run([sys.executable, "-c", start + script + show], capture_output=True, check=True).stdout
    shutil.rmtree("mine")
    opening = start + "agent = omaha_agents.load('agent', trust_code=True)" + show
    assert subprocess.run([sys.executable, "-c", opening], capture_output=True, check=True).stdout == saved
    Path("agent/code/mine/nets.py").write_text("open('ran', 'w')")
    with pytest.raises(ValueError, match="trust_code=True"):
        omaha_agents.load("agent")
    assert not Path("ran").exists()


def test_the_transformer_needs_no_trust_and_can_start_another_run():
    run(SMALL, "first", {"train.network": "transformer", "train.network_options": {"width": 8, "layers": 1}})
    train = {key: value for key, value in SMALL["train"].items() if key != "network"}
    run(SMALL | {"train": train | {"start": "first", "learning_rate": 1e-8}}, "second")
    view = Hand(Rules("limit"), seed=0).view()
    first, second = (omaha_agents.load(name).probabilities(view)[1] for name in ("first", "second"))
    assert first == pytest.approx(second, abs=1e-4)


def test_the_transformer_treats_each_row_by_itself_and_suits_alike():
    tables, rng = Tables(Rules("no-limit", seats=10), 30, seed=0), np.random.default_rng(0)
    step = tables.reset()
    for _ in range(25):
        step = tables.step(np.where(rng.random(30) < 0.7, 1, pick(step.mask, rng)))
    view, network = tables.view(), Transformer(467, 6).eval()
    obs = torch.from_numpy(encode(view, "tokens"))
    assert torch.allclose(network(obs), torch.cat([network(row[None]) for row in obs]), atol=1e-4)
    renamed = view.replace(hole=view.hole ^ 1, board=np.where(view.board < 0, -1, view.board ^ 1))
    assert torch.allclose(network(obs), network(torch.from_numpy(encode(renamed, "tokens"))), atol=1e-4)
    assert network(obs[:0]).shape == (0, 6)


def test_a_run_never_runs_the_copy_in_its_own_folder_and_notices_an_edit(caplog):
    run(SMALL, "run", {"train.network": "net.py:Net"})
    Path("run/agent/code/net.py").write_text("open('ran', 'w')")
    run("run")
    Path("net.py").write_text(NET + "# changed")
    run("run", overrides=["train.decisions=3000"], extend=True)
    assert "net.py has changed since the checkpoint" in caplog.text and not Path("ran").exists()
    Path("net.py").write_text(NET.replace("8", "9"))
    with pytest.raises(ValueError, match="does not fit the learner"):
        run("run", overrides=["train.decisions=4000"], extend=True)


class Counting(Learner):
    def __init__(self, job):
        super().__init__(job)
        self.counts, self.dice, self.recent = defaultdict(int), torch.Generator().manual_seed(0), deque()

    def learn(self, done):
        self.decisions += 1
        self.counts["rollouts"] += 1
        return {"count": self.counts["rollouts"], "roll": torch.rand(1, generator=self.dice)} | self.job.options

    def agent(self):
        return omaha_agents.load("call")


def test_a_checkpoint_keeps_what_it_can_and_names_the_rest(caplog, monkeypatch):
    monkeypatch.setattr("omaha_experiments.training.trainer.algorithm_of", lambda settings: Counting)
    config = {"train": {"algorithm": "mine:Counting", "decisions": 2, "evaluation": False}}
    run(config, "run")
    run("run", overrides=["train.decisions=4"], extend=True)
    rows = read_metrics(Path("run"))
    assert [row["count"] for row in rows] == [1, 2, 3, 4] and len({row["roll"] for row in rows}) == 4
    assert "leave out the learner's recent:" in caplog.text
    for name, value, message in (("decisions", 3, "the run's own"), ("phase", "warm", "'phase' must be one number")):
        with pytest.raises(ValueError, match=message):
            run(config, name, {"train.options": {name: value}})
