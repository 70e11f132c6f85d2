import base64
import copy
import html
import json
import math
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.image import imread

from omaha_env import Freezeout, Rules
from omaha_experiments import tournament
from omaha_experiments.attacks.exploit import LOWER_BOUND
from omaha_experiments.config.schema import METHODS
from omaha_experiments.report import lines, numbers, write_report, write_study_figure
from omaha_experiments.report.lettering import Lettering
from omaha_experiments.report.paper import study_figure
from omaha_experiments.studies.records import Record
from omaha_experiments.studies.summary import summarise
from tests.experiments.support import BROWSER_FLAGS, find_browser

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

SCRIPT = "\"><script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">"
HOSTILE = [SCRIPT, r"$\bad$", "_hidden", "W" * 400, "漢字の名前", "bell\a\x1b[31m\u202e\ud800"]
SHOWN = [*HOSTILE[:-1], r"bell\x07\x1b[31m\u202e\ud800"]
ATTACKS = {
    "target": SCRIPT,
    "attacks": [
        {"method": METHODS[0], "decisions": 5000, "bb_per_100": 31.5, "ci95": [20, 43], "hands": 9, "too_short": False},
        {"method": METHODS[1], "bb_per_100": -4.0, "ci95": [-30, 22], "hands": 1000, "too_short": True},
    ],
    "attack_notes": [LOWER_BOUND],
}


class Broken:
    def act(self, view, rng):
        raise RuntimeError("<b>boom</b>")


def renamed(data, names):
    if isinstance(data, dict):
        return {names.get(key, key): renamed(value, names) for key, value in data.items()}
    if isinstance(data, list):
        return [renamed(value, names) for value in data]
    return names.get(data, data)


def metrics_for(label, rows=20):
    return [
        {"decisions": 100.0 * row, "seconds": row / 2, "entropy": 1 / row}
        | ({f"vs/{label}": row - 9.0, f"margin/{label}": 3.0} if row % 5 == 0 else {})
        for row in range(1, rows + 1)
    ]


def study_of(values):
    """From each arm's result for each seed."""
    records = []
    for name, own in values.items():
        varied = {"train.encoding": name}
        records += [] if own else [Record("", name, 0, varied, {}, {}, [], "out of memory")]
        for seed, value in enumerate(own):
            results = {"train": {}, "standings": [{"agent": "trained", "bb_per_100": value}]}
            results["cross_table"] = [{"agent": "trained", "opponent": "rules", "bb_per_100": value / 2}]
            metrics = [{"decisions": 1e5 * at, "vs/rules": value - 60 / at} for at in range(1, 9)]
            records.append(Record("", name, seed, varied, {}, results, metrics, None))
    return {"seed": 0} | summarise(records)


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def sections_of(page):
    return dict(re.findall(r'<section id="([^"]*)"[^>]*>(.*?)</section>', page, re.DOTALL))


def rows_of(markup):
    rows = re.findall(r"<tr>(.*?)</tr>", markup, re.DOTALL)
    return [[text_of(cell) for cell in re.findall(r"<t[hd]\b[^>]*>(.*?)</t[hd]>", row, re.DOTALL)] for row in rows]


def images_of(markup):
    return [base64.b64decode(data).decode() for data in re.findall(r'base64,([^"]*)"', markup)]


@pytest.fixture(scope="module")
def round_robin():
    agents = {f"agent {index}": ("rules", "call", "raise", "random")[index % 4] for index in range(6)}
    return tournament(agents | {"broken": Broken()}, Rules(betting="limit"), hands=400)


@pytest.fixture
def report(tmp_path):
    def write(results, *more):
        write_report(str(tmp_path / "report.html"), results, *more)
        return sections_of((tmp_path / "report.html").read_text(encoding="utf-8"))

    return write


def test_a_tournament_has_its_sections_with_the_bad_news_first(report, round_robin):
    sections = report(round_robin)
    assert " ".join(sections) == "failures warnings verdicts standings cross-table winnings styles positions hands"
    for key in ("warnings", "verdicts"):
        assert all(sentence in text_of(sections[key]) for sentence in round_robin[key])
    assert "RuntimeError: <b>boom</b>" in text_of(sections["failures"])
    suits = str.maketrans("♣♦♥♠", "cdhs", "\ufe0e")
    for hole in round_robin["failures"][0]["hand"]["holes"]:
        assert hole in text_of(sections["failures"]).translate(suits)
    story = text_of(sections["hands"]).translate(suits)
    for hand in round_robin["biggest_hands"]:
        assert all(seat["cards"] in story for seat in hand["seats"])
        assert all(move in story for street in hand["streets"] for move in street["moves"])


def test_standings_put_each_number_under_its_heading(report, round_robin):
    row = round_robin["standings"][0] | {"bb_per_100": 12.34, "ci95": [-2, 26.68], "hands": 12000}
    row |= {"plain": {"bb_per_100": -5, "ci95": [-45, 35]}, "nash": {"rating": -1, "ci95": [-4, 2], "weight": 0.25}}
    headings, cells = rows_of(report({"standings": [row], "luck": "corrected"})["standings"])
    assert dict(zip(headings, cells, strict=True)) == {
        "Agent": row["agent"],
        "bb/100": "+12.3",
        "0": "",
        "95% interval": "−2.0 to +26.7",
        "Plain bb/100": "−5.0 ±40.0",
        "Nash rating": "−1.0 ±3.0",
        "In the mix": "25%",
        "Hands": "12,000",
    }
    assert "Plain" not in report({"standings": [row], "luck": "plain"})["standings"]


def test_a_cell_is_undecided_exactly_when_its_interval_holds_zero(report):
    bounds = {"a": [1, 9], "b": [-9, -1], "c": [-1, 99], "d": [0, 4], "e": [0, 0]}
    cells = [{"agent": "x", "opponent": name, "bb_per_100": sum(ci) / 2, "ci95": ci} for name, ci in bounds.items()]
    table = report({"kind": "field", "cross_table": cells})["cross-table"]
    assert re.findall(r'<td class="(\w+)"', table) == ["ahead", "behind", *["undecided"] * 3]
    assert rows_of(table) == [["", *bounds], ["x", "+5.0 ±4.0", "−5.0 ±4.0", "+49.0 ±50.0", "+2.0 ±2.0", "0.0 ±0.0"]]


def test_ring_freezeouts_show_returns_places_and_differences(report):
    results = tournament(["call", "raise", "random"], Rules(seats=3, session=Freezeout()), freezeouts=12)
    sections, best = report(results), results["standings"][0]
    rows = rows_of(sections["standings"])
    assert (rows[0][1], rows[1][1]) == ("ROI %", numbers.signed(best["roi"]))
    assert rows[4][1:5] == ["1st", "2nd", "3rd", "Mean place"]
    assert rows[5][1:5] == [*(f"{share:.0%}" for share in best["places"]), f"{best['mean_place']:.2f}"]
    assert "less the column's, in per cent of the buy-in" in text_of(sections["cross-table"])
    assert rows_of(sections["positions"])[0] == ["", "button", "small blind", "big blind"]


def test_forty_agents_get_numbered_columns_and_lines_of_their_own(report):
    names = [f"agent {index}" for index in range(40)]
    cells = [{"agent": a, "opponent": b, "bb_per_100": 1, "ci95": [0, 2]} for a in names for b in names if a != b]
    winnings = {name: {"hands": [0, 10], "bb": [0, index]} for index, name in enumerate(names)}
    sections = report({"kind": "round-robin", "cross_table": cells, "winnings": winnings})
    rows = rows_of(sections["cross-table"])
    assert (rows[0][-1], rows[-1][0], rows[-1][-1]) == ("40", "40. agent 39", "")
    assert len(set(re.findall(r"<path [^>]*>", sections["winnings"]))) == 40


def test_sections_without_data_are_left_out(report):
    assert report({}) == {}
    assert list(report(tournament({"broken": Broken(), "call": "call"}, hands=10))) == ["failures"]
    trained = {"train": {"algorithm": "ppo", "decisions": 2000}}
    assert list(report(trained, iter(metrics_for("rules")))) == ["learning", "training"]


def test_attacks_are_called_lower_bounds(report):
    [section] = report(ATTACKS).values()
    assert [row[1] for row in rows_of(section)] == ["Lower bound bb/100", "+31.5", "−4.0"]
    assert LOWER_BOUND in text_of(section)
    assert re.findall(r"The (.*) match is too short", section) == [METHODS[1]]


def test_learning_curves_have_bands_where_there_are_margins(report):
    metrics = metrics_for("rules")
    [line] = lines.evaluations(metrics)
    assert np.array_equal([line.x, line.y, line.margin], [[500, 1000, 1500, 2000], [-4, 1, 6, 11], [3] * 4])
    [banded] = images_of(report({}, metrics)["learning"])
    [bare] = images_of(report({}, [{"decisions": 1, "vs/rules": 1}, {"decisions": 2, "vs/rules": 2}])["learning"])
    assert "PolyCollection" in banded
    assert "PolyCollection" not in bare


def test_metrics_that_are_not_numbers_are_counted_and_not_drawn(report):
    values = [1.0, math.nan, math.inf, -1.7e308, 2.0]
    metrics = [{"decisions": at, "loss": v, "lost": math.nan, "vs/x": math.nan} for at, v in enumerate(values, 1)]
    sections = report({}, metrics)
    assert re.findall(r"Not finite in (\d) of 5", sections["training"]) == ["3", "5"]
    assert len(images_of(sections["training"])) == 1
    assert "x no value" in text_of(sections["learning"])


def test_long_runs_are_thinned_without_losing_a_spike(report):
    noise = np.random.default_rng(0).normal(size=10_000)
    noise[4321], noise[7000:7500] = 50, np.nan
    metrics = [{"decisions": at, "loss": value} for at, value in enumerate(noise, 1)]
    line = lines.thinned(*lines.training(metrics))
    assert (line.x[0], line.x[np.nanargmax(line.y)], line.x[-1]) == (1, 4322, 10_000)
    assert line.gaps
    assert len(report({}, metrics)["training"]) < 50_000


def test_a_study_ranks_its_arms_and_shows_every_seed(report):
    sections = report(study_of({"dead": [], "lonely": [-5], "best": [10, 20, 30]}))
    assert list(sections) == ["failures", "verdicts", "arms", "arm-curves"]
    assert rows_of(sections["arms"])[1:4] == [
        ["best", "+20.0", "", "−4.8 to +44.8", "0: +10.0 1: +20.0 2: +30.0"],
        ["lonely", "−5.0", "", "none: one seed", "0: −5.0"],
        ["dead", "every seed failed"],
    ]
    assert "dead failed with seed 0" in text_of(sections["failures"])


def test_a_study_in_which_everything_failed_still_gets_a_page_and_a_figure(report):
    results = study_of({"a": [], "b": []})
    assert list(report(results)) == ["failures", "arms"]
    [axes] = study_figure(results).axes
    assert [text.get_text() for text in axes.texts] == ["every seed failed"] * 2


def test_the_figure_draws_means_intervals_seeds_and_bands():
    curves, finals = study_figure(study_of({"lonely": [-5], "best": [10, 20, 30]})).axes
    assert [label.get_text() for label in finals.get_yticklabels()] == ["best", "lonely"]
    drawn = [np.round(line.get_xdata(), 1).tolist() for line in finals.lines]
    assert drawn == [[10, 20, 30], [-4.8, 44.8], [20], [-5], [-5]]
    assert len(curves.collections) == 1
    assert [line.get_ydata()[-1] for line in curves.lines[:2]] == [-12.5, 12.5]


def test_names_stay_text_and_inside_the_figure(tmp_path):
    results = study_of({name: [-index, 1 - index] for index, name in enumerate(HOSTILE)})
    figure = study_figure(results)
    figure.draw_without_rendering()  # fails on mathtext, and warns of a missing letter
    key = figure.legends[0].get_texts()
    assert [text.get_text() for text in key[1:3]] == HOSTILE[1:3]
    for text in [*key, *figure.axes[1].get_yticklabels()]:
        assert all(figure.bbox.contains(*corner) for corner in text.get_window_extent().corners())
    write_study_figure(tmp_path / "figure.svg", results)
    assert not ElementTree.parse(tmp_path / "figure.svg").findall(".//{*}script")


def test_long_names_keep_the_end_in_which_they_differ():
    names = ["learning_rate=0.001, " * 8 + f"entropy={value}" for value in (1, 2)]
    labels = [Lettering(names).label(name) for name in names]
    assert [label[-9:] for label in labels] == ["entropy=1", "entropy=2"]
    assert max(map(len, labels)) < 100


def test_the_suffix_chooses_the_format(tmp_path):
    results = study_of({"a": [1, 2]})
    write_study_figure(str(tmp_path / "figure.PNG"), results)
    assert imread(tmp_path / "figure.PNG").shape[1] == 2100
    write_study_figure(tmp_path / "figure.pdf", results)
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")
    assert b"/Type3" not in (tmp_path / "figure.pdf").read_bytes()
    with pytest.raises(ValueError, match=r"\.pdf, \.png or \.svg"):
        write_study_figure(tmp_path / "figure.jpg", results)
    with pytest.raises(ValueError, match="not the results of a study"):
        write_study_figure(tmp_path / "other.pdf", ATTACKS)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["figure.PNG", "figure.pdf"]


@pytest.mark.parametrize("name", ["report.html", "figure.pdf", "figure.svg"])
def test_writing_repeats_exactly_and_changes_nothing_else(tmp_path, monkeypatch, name):
    write, results = write_report if name.endswith("html") else write_study_figure, study_of({"a": [1, 2]})
    before, written = (copy.deepcopy(results), dict(dict.items(matplotlib.rcParams))), []
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)  # makes importing it fail
    for date in ("0", "1000000000"):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", date)
        write(tmp_path / name, results)
        written.append((tmp_path / name).read_bytes())
    assert written[0] == written[1]
    assert (results, dict(dict.items(matplotlib.rcParams))) == before


@pytest.mark.parametrize(
    ("value", "text"), [(0, "0"), (0.00025, "0.00025"), (-1500, "−1.5k"), (2_500_000, "2.5M"), (3e40, "3e+40")]
)
def test_axis_numbers_are_short(value, text):
    assert numbers.short(value) == text


# The report's own policy lets no script run in it, so a page around it does the looking.
PROBE = """<!DOCTYPE html><meta charset="utf-8"><pre></pre>
<iframe src="run.html" width="1200"></iframe><iframe src="run.html" width="360"></iframe>
<iframe src="study.html" width="360"></iframe>
<script>
onload = () => {
  const seen = [...document.querySelectorAll("iframe")].map(frame => {
    const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
    const looks = cell => frame.contentWindow.getComputedStyle(cell);
    const found = {
      sections: all("section").filter(section => section.offsetHeight).map(section => section.id),
      names: all("#standings tbody th, #arms tbody th").map(cell => cell.textContent),
      scores: all("#standings tbody b").map(cell => cell.innerText),
      dots: all("#standings .dot").map(dot => dot.getBoundingClientRect().left),
      images: all("img").map(image => [image.naturalWidth, image.alt]),
      undecided: all("td.undecided").map(cell => looks(cell).backgroundImage),
      ahead: all("td.ahead").map(cell => looks(cell).backgroundColor),
      injected: all("script, [onerror]").length,
      links: all("[src], [href]").map(tag => (tag.getAttribute("src") || tag.getAttribute("href")).slice(0, 5)),
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    };
    page.body.append(Object.assign(page.createElement("script"), {text: "document.title = 'ran'"}));
    return {...found, title: page.title};
  });
  document.querySelector("pre").textContent = JSON.stringify(seen);
};
</script>"""


def seen_in_browser(folder):
    browser, flags = find_browser(), ["--headless", *BROWSER_FLAGS, f"--user-data-dir={folder / 'profile'}"]
    (folder / "probe.html").write_text(PROBE, encoding="utf-8")
    flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [browser, *flags, "--allow-file-access-from-files", "--dump-dom", (folder / "probe.html").as_uri()]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", timeout=120)
    found = re.search(r"<pre>(.+?)</pre>", done.stdout, re.DOTALL)
    assert found, done.stderr
    return json.loads(html.unescape(found[1]))


def test_hostile_names_in_a_real_browser(tmp_path, round_robin):
    names = {row["agent"]: name for row, name in zip(round_robin["standings"], HOSTILE, strict=True)}
    results = renamed(round_robin, names | {"broken": SCRIPT}) | ATTACKS | {"warnings": HOSTILE}
    metrics = [row | {SCRIPT: 1.0} for row in metrics_for(SCRIPT)]
    title = "</title>" + SCRIPT
    write_report(tmp_path / "run.html", results, metrics, title)
    write_report(tmp_path / "study.html", study_of({name: [-at, 1 - at] for at, name in enumerate(HOSTILE)}), (), title)

    wide, narrow, study = seen_in_browser(tmp_path)
    for page in (wide, narrow, study):
        assert page["title"] == title
        assert page["injected"] == page["overflow"] == 0
        assert page["names"][:6] == SHOWN
        assert all(width and alt for width, alt in page["images"])
        assert all(link.startswith(("data:", "#")) for link in page["links"])
    for page in (wide, narrow):
        assert " ".join(page["sections"]) == (
            "failures warnings verdicts standings cross-table attacks winnings learning training styles positions hands"
        )
        scores = [row["bb_per_100"] for row in results["standings"]]
        assert [float(text.replace("−", "-")) for text in page["scores"]] == pytest.approx(scores, abs=0.051)
        assert np.corrcoef(page["dots"], scores)[0, 1] > 0.999
        assert len(page["images"]) == 4
        assert {look.partition("(")[0] for look in page["undecided"]} == {"repeating-linear-gradient"}
        assert len(set(page["ahead"])) > 1
    assert (study["sections"], len(study["images"])) == (["verdicts", "arms", "arm-curves"], 1)
