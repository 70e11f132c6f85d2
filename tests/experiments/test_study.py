import csv
import json

import numpy as np
import pytest
from scipy import stats

from omaha_env import Rules
from omaha_experiments import run, tournament
from omaha_experiments.config.files import read_draft
from omaha_experiments.config.yaml_data import write_yaml
from omaha_experiments.studies.remote import run_remotely, unpack
from omaha_experiments.studies.summary import verdicts
from tests.experiments.support import TINY, outcome, own_study


def test_one_failed_arm_does_not_stop_the_others_and_only_it_is_tried_again(omaha, tmp_path):
    (tmp_path / "study.yaml").write_text(write_yaml(own_study(tmp_path, "rules", "crash")))
    done = omaha("run", tmp_path / "study.yaml", "--out", tmp_path / "out")
    assert done.status == 1
    assert "my algorithm broke" in done.out

    results = json.loads((tmp_path / "out" / "results.json").read_text())
    assert [(failure["arm"], failure["seed"]) for failure in results["failures"]] == [
        ("name=crash", 0),
        ("name=crash", 1),
    ]
    alone = [tournament({"trained": "rules"}, Rules("limit"), 200, seed, field=["call", "random"]) for seed in (0, 1)]
    values = [each["standings"][0]["bb_per_100"] for each in alone]
    figure = results["arms"][0]["figures"]["result"]
    assert list(figure["by_seed"].values()) == values
    assert figure["ci95"] == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval(), abs=1e-3)
    assert [point["decisions"] for point in results["arms"][0]["curve"]] == [2048]
    with (tmp_path / "out" / "summary.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["figure"] == "result"]
    assert [(row["arm"], row["seeds"], row["failed"]) for row in rows] == [
        ("name=rules", "2", "0"),
        ("name=crash", "0", "2"),
    ]
    assert float(rows[0]["mean"]) == pytest.approx(np.mean(values), abs=1e-3)
    assert (tmp_path / "out" / "figure.pdf").read_bytes().startswith(b"%PDF")

    started = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "omaha_experiments.studies.launching.run_in_child",
            lambda _, folder, __: started.append(folder) or ("no", ""),
        )
        run(tmp_path / "study.yaml", tmp_path / "out")
    assert [folder.parent.name for folder in started] == ["2-name-crash"] * 2


def test_verdicts_compare_seed_by_seed():
    def arm(name, *values):
        figure = {"mean": np.mean(values), "by_seed": dict(enumerate(values))}
        return {"arm": name, "seeds": len(values), "figures": {"result": figure}}

    assert verdicts([arm("a", 11, 21, 31.3), arm("b", 10, 20, 30), arm("c", 30, 20, 0), arm("d", 20.5)], "bb/100") == [
        "d has only one seed, so it has no interval.",
        "a is ahead of b by 1.1 ± 0.4 bb/100.",
        "b and c cannot be told apart: 3.3 ± 62.5 bb/100.",
    ]


def test_a_worker_cannot_write_outside_the_runs_folder(tmp_path):
    with pytest.raises(ValueError, match="outside the run's folder"):
        unpack({"../escaped": b""}, tmp_path / "run")


def test_a_run_that_is_paused_and_sent_home_ends_as_one_that_is_not(tmp_path):
    config = read_draft(TINY, ["train.decisions=16384", "train.evaluation=off", "train.snapshot_every=8192"]).validate()
    first = run_remotely((config.to_data(), "run", {}, 0))
    assert (first.paused, first.error, "results.json" in first.files) == (True, None, False)
    unpack(first.files, tmp_path / "home")
    run(config.to_data(), tmp_path / "home")
    run(config.to_data(), tmp_path / "calm")
    assert outcome(tmp_path / "home") == outcome(tmp_path / "calm")
