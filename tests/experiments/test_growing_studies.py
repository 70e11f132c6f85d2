import csv
import json
import shutil

import pytest

from omaha_experiments import compare, run
from omaha_experiments.config.files import read_draft
from omaha_experiments.report.heat_map import heat_map
from omaha_experiments.report.latex import latex_table
from omaha_experiments.report.paper import study_figure
from omaha_experiments.spreadsheets import read_metrics
from omaha_experiments.stages import run_stages
from omaha_experiments.studies.arms import spread
from omaha_experiments.studies.records import Record
from omaha_experiments.studies.summary import summarise
from tests.experiments.support import TINY, outcome

TRAIN = {
    "decisions": 500,
    "tables": 32,
    "network": [8],
    "evaluation": {"opponents": ["call"], "every": 250, "hands": 20},
}
ARMS = {"ours": {"train.algorithm": "regularised-pg"}, "ppo": {"train.rollout": 8, "train.batch_size": 128}}
NFSP = {"train.algorithm": "nfsp", "train.memory": 1000}
STUDY = TINY | {"train": TRAIN, "tournament": {"agents": ["call"], "hands": 20}, "study": {"arms": ARMS, "seeds": 2}}


@pytest.fixture
def started(monkeypatch):
    """Runs stay in this process and draw no page, which saves most of their time. Lists those that are started.

    It is for one worker only, since the patch is not safe between threads.
    """
    folders = []

    def run_here(config, folder, keep_going):
        folders.append(f"{folder.parent.name}/{folder.name}")
        with monkeypatch.context() as patch:
            patch.setattr("omaha_experiments.report.write_report", lambda path, *_, **__: path.touch())
            run_stages(config, folder, 1, None, False)
        return None, ""

    monkeypatch.setattr("omaha_experiments.studies.launching.run_in_child", run_here)
    return folders


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_an_extended_study_trains_only_what_is_new_and_equals_one_run_whole(started, tmp_path, omaha):
    grown, whole = tmp_path / "grown", tmp_path / "whole"
    run(STUDY, grown, workers=1)
    before, more = (grown / "results.json").read_text(), {"study.seeds": 3, "study.arms": {"nfsp": NFSP} | ARMS}
    with pytest.raises(ValueError, match="add --extend"):
        run(grown, grown, more)
    started.clear()
    results = run(grown, overrides=more, extend=True, workers=1)
    assert sorted(started) == ["1-ours/seed-2", "2-ppo/seed-2", *(f"3-nfsp/seed-{seed}" for seed in range(3))]
    assert results | {"folder": ""} == run(STUDY, whole, more, workers=1) | {"folder": ""}
    assert outcome(grown / "arms/3-nfsp/seed-1") == outcome(whole / "arms/1-nfsp/seed-1")
    assert (grown / "earlier/1/results.json").read_text() == before

    assert all(len(arm["curve"]) >= 2 for arm in results["arms"]) and not results["warnings"]
    nfsp, ours, ppo = (arm["curve"][-1] for arm in results["arms"])
    assert ours["played"] == ours["decisions"] and min(own["played"] / own["decisions"] for own in (nfsp, ppo)) > 1.5
    rows = rows_of(grown / "runs.csv")
    assert [(row["arm"], row["seed"]) for row in rows] == [(a, s) for a in ("nfsp", *ARMS) for s in "012"]
    assert (rows[0]["train.memory"], rows[0]["train.network"], rows[-1]["train.encoding"]) == (
        "1000",
        "[8]",
        "strength",
    )
    assert float(rows[4]["result"]) == results["arms"][1]["figures"]["result"]["by_seed"]["1"]
    assert float(rows_of(grown / "curves.csv")[-1]["seconds"]) == float(rows[-1]["seconds"]) > 0

    started.clear()
    (grown / "report.html").unlink()
    assert omaha("report", grown).status == 0
    assert "Seconds of training" not in (grown / "results.json").read_text() and (grown / "report.html").exists()
    labels = [axes.get_xlabel() for axes in study_figure(compare(grown)).axes]
    assert (labels, started) == (["Decisions, by all seats", "Seconds of training", "bb/100"], [])


def test_a_study_takes_more_budget_and_a_new_setting_but_nothing_that_parts_its_runs(started, tmp_path):
    study = STUDY | {"train": TRAIN | {"algorithm": "regularised-pg"}, "study": {"arms": {"ours": {}}, "seeds": 1}}
    run(study, tmp_path, workers=1)
    rows = read_metrics(tmp_path / "arms/1-ours/seed-0")
    for overrides, message in (
        ({"rules.stack": 50}, "another rules.stack"),
        ({"tournament.hands": 40, "study.seeds": 2}, "another tournament.hands"),
        ({"study.arms.ours": {"train.pull": 1}}, "'ours' has finished runs with another train.pull"),
        ({"train.decisions": 100}, "give a larger train.decisions"),
    ):
        with pytest.raises(ValueError, match=message):
            run(tmp_path, overrides=overrides, extend=True)
    assert not (tmp_path / "earlier").exists()

    grid = {"study.grid": {"train.pull": [1, 0.1], "train.epochs": [1, 2]}, "train.decisions": 800}
    results = run(tmp_path, overrides=grid, extend=True, workers=1)
    assert len(list((tmp_path / "arms").iterdir())) == 4
    longer = read_metrics(tmp_path / "arms/1-ours/seed-0")
    assert (
        longer[: len(rows)] == rows and results["arms"][2]["curve"][-1]["decisions"] == longer[-1]["decisions"] >= 800
    )
    [axes] = heat_map(results).axes
    assert (axes.get_ylabel(), axes.get_xlabel()) == ("train.pull", "train.epochs")
    assert axes.texts[2].get_position() == (0, 1)
    assert float(axes.texts[2].get_text().replace("−", "-")) == round(
        results["arms"][2]["figures"]["result"]["mean"], 1
    )
    assert (tmp_path / "heat-map.pdf").exists() and "The grid" in (tmp_path / "report.html").read_text()


def test_a_study_of_the_first_release_is_found_by_position_and_grows(started, tmp_path):
    study = STUDY | {"study": {"arms": ARMS, "seeds": 1}}
    run(study, tmp_path, workers=1)
    noted = json.loads((tmp_path / "versions.json").read_text())
    (tmp_path / "versions.json").write_text(json.dumps({key: noted[key] for key in ("format", "used", "started_with")}))
    (tmp_path / "runs.json").unlink()
    assert [arm["seeds"] for arm in compare(tmp_path)["arms"]] == [1, 1]
    started.clear()
    run(study, tmp_path, {"study.arms": dict(reversed(ARMS.items())), "study.seeds": 2}, extend=True, workers=1)
    assert started == ["2-ppo/seed-1", "1-ours/seed-1"]


def test_runs_from_anywhere_are_compared_by_game_and_settings(started, tmp_path, monkeypatch, omaha):
    monkeypatch.chdir(tmp_path)
    alone = {key: value for key, value in STUDY.items() if key != "study"}
    for name, changes in (
        ("a", {}),
        ("b", {"seed": 1}),
        ("c", {"tournament.agents": "raise"}),
        ("d", {"rules.seats": 3}),
    ):
        run_stages(read_draft(alone, ARMS["ours"] | changes).validate(), tmp_path / name, 1, None, False)
    results = omaha("report", "a", "b", "other=c", "d", "a", "--json").json
    assert [(arm["game"][:6], arm["arm"], arm["seeds"]) for arm in results["arms"]] == [
        ("2-seat", "a", 2),
        ("2-seat", "other", 1),
        ("3-seat", "d", 1),
    ]
    own = json.loads((tmp_path / "a/results.json").read_text())
    [won] = (row["bb_per_100"] for row in own["standings"] if row["agent"] == "trained")
    assert {name: figure["by_seed"]["0"] for name, figure in results["arms"][0]["figures"].items()} == {
        "result": won,
        "vs call": won,
    }
    assert "counted once" in results["warnings"][0] and "differ in tournament.agents" in results["warnings"][1]
    shutil.copy("runs/comparison/runs.json", "shared.json")
    assert compare("shared.json", "again")["arms"] == results["arms"]

    (tmp_path / "theirs").mkdir()
    shutil.copy("shared.json", "theirs/runs.json")
    assert "holds something else" in omaha("report", "a", "b", "--out", "theirs").err
    assert "holds something else" in omaha("report", "a", "b", "--out", "c").err
    assert "is not the folder of a run" in omaha("report", "nowhere").err
    for runs in ([{"arm": 3}], []):
        (tmp_path / "shared.json").write_text(json.dumps({"format": 1, "runs": runs}))
        assert "is damaged" in omaha("report", "shared.json").err


def test_a_first_named_arm_joins_the_runs_that_had_no_name(started, tmp_path):
    run(STUDY | {"train": TRAIN | {"algorithm": "nfsp"}, "study": {"seeds": 1}}, tmp_path, workers=1)
    results = run(tmp_path, overrides=["study.arms.slow={train.learning_rate: 1e-4}"], extend=True, workers=1)
    assert ([arm["arm"] for arm in results["arms"]], len(started)) == (["as configured", "slow"], 2)


def record(arm, seed, cells, failed=(), metrics=()):
    results = {"kind": "field", "train": {}, "failures": [{"agent": bot, "error": "broke"} for bot in failed]}
    results["standings"] = [{"agent": "trained", "bb_per_100": sum(cells.values()) / len(cells)}]
    results["cross_table"] = [{"agent": "trained", "opponent": bot, "bb_per_100": won} for bot, won in cells.items()]
    return Record("", arm, seed, {}, {"train.algorithm": arm}, results, list(metrics), None)


def test_a_bot_that_fails_in_one_run_costs_only_its_own_figures():
    results = summarise([record("a", 0, {"sound": 10, "frail": 90}), record("a", 1, {"sound": 12}, ["frail"])])
    figures = results["arms"][0]["figures"]
    assert (figures["result"]["by_seed"], figures["vs frail"]["by_seed"]) == ({"0": 10, "1": 12}, {"0": 90})
    assert results["failures"] == [{"arm": "a", "seed": 1, "agent": "frail", "error": "broke"}]


def test_a_failing_bot_leaves_a_study_of_tournaments_its_other_figures(started, tmp_path, omaha):
    (tmp_path / "bot.py").write_text("def decide(decision):\n    raise RuntimeError('broke')\n")
    agents = f"tournament.agents=[call, raise, frail={tmp_path / 'bot.py'}]"
    done = omaha(
        "run",
        "limit",
        "train=off",
        agents,
        "tournament.hands=50",
        "study.seeds=2",
        "--workers=1",
        "--out",
        tmp_path / "out",
    )
    assert done.status == 1 and "frail is left out" in done.out
    assert [(row["figure"], row["seeds"]) for row in rows_of(tmp_path / "out/summary.csv")] == [
        ("call", "2"),
        ("raise", "2"),
    ]


def test_curves_join_seeds_evaluated_at_other_counts_and_say_what_they_lack():
    def rows(*points):
        return [{"decisions": at, "exploitability": lost} for at, lost in points]

    seeds = [rows((101, 9), (209, 4)), rows((103, 7), (200, 5), (201, 2))]
    records = [record("a", seed, {"call": 1}, metrics=own) for seed, own in enumerate(seeds)]
    results = summarise([*records, record("b", 0, {"call": 1})])
    assert [(point["decisions"], point["mean"]) for point in results["arms"][0]["exploitability"]] == [
        (102, 8),
        (205, 3),
    ]
    assert "no curve of exploitability for b" in results["warnings"][0] and "by time" in results["warnings"][1]


def test_names_stay_text_in_latex():
    table = latex_table(summarise([record(r"[a_b] & 5% \input{x} $^~#", seed, {"<": seed - 2}) for seed in (0, 1)]))
    assert r"Arm & result & vs \textless{} & Seeds \\" in table
    name = r"{[}a\_b{]} \& 5\% \textbackslash{}input\{x\} \$\textasciicircum{}\textasciitilde{}\#"
    assert name + r" & $-1.5 \pm 6.4$" in table


def test_the_benchmark_plays_the_shipped_games_and_its_data_is_for_its_settings(tmp_path):
    arms = {(arm.game, arm.name): arm.config for arm in spread(read_draft("benchmark"), here=True)}
    for game in ("river", "turn", "flop"):
        assert arms[game, "nfsp"].rules == read_draft(f"small-{game}").validate().rules
    results = compare("benchmark", tmp_path)
    measured = {(arm["game"], arm["arm"]): arm["seeds"] for arm in results["arms"]}
    assert measured == dict.fromkeys(arms, 3)
    for row in rows_of(tmp_path / "runs.csv"):
        train = arms[row["game"], row["arm"]].train
        assert (float(row["train.minutes"]), float(row["train.learning_rate"])) == (train.minutes, train.learning_rate)
