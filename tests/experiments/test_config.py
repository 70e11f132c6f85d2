import json
from pathlib import Path

import pytest
import yaml

from omaha_env import Rules
from omaha_experiments.config.checking import check
from omaha_experiments.config.files import read_draft
from omaha_experiments.config.reference import reference_page
from omaha_experiments.config.schema import RulesSection
from omaha_experiments.config.shipped import shipped
from omaha_experiments.config.yaml_data import read_yaml, write_yaml
from omaha_experiments.studies.arms import spread

CLEAN = (
    "seed: 3\nrules:\n  betting: pot-limit\n  blinds: [1, 2]\ntrain:\n  decisions: 1000000\n  learning_rate: 0.0001\n"
)


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def from_text(text, *overrides, encoding="utf-8"):
        Path("mine.yaml").write_bytes(text.encode(encoding))
        draft = read_draft("mine.yaml", overrides)
        return spread(draft, here=True) if draft.validate().study else check(draft)

    return from_text


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("1000000", "1e6"),
        ("1000000", "1_000_000"),
        ("1000000", "1.0E+6"),
        ("0.0001", "1e-4"),
        ("0.0001", "'1e-4'"),
        ("pot-limit", "Pot Limit"),
        ("pot-limit", "pot_limit"),
        ("[1, 2]", "1/2"),
        ("\n", "\r\n"),
        ("\n", "  # note\n\n"),
        ("train:", "Train:"),
        ("learning_rate", "Learning-Rate"),
        ("seed: 3", "\ufeff---\nseed: 03"),
        (": 3", ":\u00a03"),
        ("train:\n  decisions: 1000000\n  ", "train.decisions: 1000000\ntrain."),
    ],
)
def test_files_as_people_write_them(read, old, new):
    assert read(CLEAN.replace(old, new)) == read(CLEAN)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("name", ["plain", "é", "Zoë’s €5 game", "Größe ½"])
def test_files_as_windows_saves_them(read, encoding, name):
    text = f"train: {{options: {{name: {name}}}, algorithm: mine.py:train}}"
    Path("mine.py").write_text("def train(job): pass")
    assert read(text, encoding=encoding).train.options == {"name": name}


def test_merge_keys_are_read_as_pyyaml_reads_them():
    text = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2, w: 2}\nc: {<<: [*a, *b], w: 3}\nd: {<<: *b, y: 4}"
    assert read_yaml(text, "") == yaml.safe_load(text)


def test_a_full_stop_is_a_decimal_point_where_a_fraction_may_stand(read):
    assert read("train: {minutes: 1.500, epochs: 2.0}") == read("train: {minutes: 1.5, epochs: 2}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("train: {decisons: 5}", r"mine.yaml: 'train.decisons' is not a setting. Did you mean 'decisions'"),
        ("seats: 6", "There is rules.seats"),
        ("train: {decisions: many}", "mine.yaml: train.decisions: It must be a whole number from 1 .* not 'many'"),
        ("train: {decisions: true}", "not True"),
        ("tournament: {hands: 20.000}", "tournament.hands: .*could mean 20 or 20000"),
        ("train: {}\nrules: {stack: 1.000}", "could mean 1 or 1000"),
        ("train: {decisions: 1.000.000}", "write its digits alone, as in 1000000"),
        ('train: {}\nseed: "3"', "seed: .*drop the quotes"),
        ("train: {}\nseed: -3", "from 0 up, not -3"),
        ("train: {<<: [3]}", "<< takes a mapping, or a list of them"),
        ("train: {learning_rate: -1}", "train.learning_rate: It should be greater than 0, not -1"),
        ("train: {encoding: card}", "train.encoding: .*Did you mean 'cards'"),
        ("train: {algorithm: pp0}", "train.algorithm: .*Did you mean 'ppo'"),
        ("train: {opponents: [rulez]}", "train.opponents: .*Did you mean 'rules'"),
        ("train: {device: 'cuda:9'}", "train.device: Torch finds no"),
        ("train: {}\nrules: {betting: potlimt}", "rules.betting: .*Did you mean 'pot-limit'"),
        ("train: {}\nrules: {stack: 50, min_stack: 60}", "rules.min_stack: .*cannot exceed stack"),
        ("train: {bet_sizes: exact}\nrules: {session: cash}", "one-hand episodes"),
        ("tournament: {agents: [call]}", "at least two agents"),
        ("exploit: {}", "exploit.agent must name"),
        ("seed: 1", "nothing to do"),
        ("train: 5", "train must hold settings"),
        ("", "is empty"),
        ("- a", "must hold `key: value`"),
        ("seed: 1\ntrain: {}\nseed: 2", "line 3: the key 'seed' is given twice"),
        ("train: {epochs: 1, Epochs: 2}", "train.epochs is given twice"),
        ("train:\n\tepochs: 1", "line 2: .*not tabs"),
        ("seed: !!python/object/apply:os.getcwd []", "cannot have the tag"),
        ("train: {}\n---\ntrain: {}", "second document"),
        ("format: 2", "upgrade"),
        ("extends: quickstrat", "Did you mean 'quickstart'"),
        ("extends: mine.yaml", "circle: mine.yaml -> mine.yaml"),
        ("#" * 100_001, "larger than the limit"),
        ("a: " + "[" * 500, "levels deep"),
        ("a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)), "at most 50,000"),
        ("train: {}\nstudy: {grid: {train.encodng: [cards]}}", "Did you mean 'encoding'"),
        ("train: {}\nstudy: {grid: {train.epochs: [1, 0]}}", "the arm 'epochs=0': train.epochs: It must be"),
        ("train: {}\nstudy: {grid: {seed: [1, 2]}}", "set study.seeds"),
        ("train: {}\nstudy: {random: {train.clip: {low: 2, high: 1}}}", "low must not exceed high"),
        (
            "train: {}\nstudy:\n grid:\n" + "".join(f"  train.options.k{n}: [1, 2, 3]\n" for n in range(30)),
            "runs, and the limit is 1,000",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_mistakes_name_the_file_the_key_and_the_cause(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_extends_and_overrides(read, tmp_path):
    (tmp_path / "base").mkdir()
    (tmp_path / "base" / "bot.py").write_text("def decide(decision): return -1")
    (tmp_path / "base" / "a.yaml").write_text("extends: limit\ntrain: {opponents: {bot.py: 2}, epochs: 5}")
    config = read(
        "extends: base/a.yaml\ntrain: {epochs: 7}\ntournament: off", "rules.seats=6", "train.opponents.call=1"
    )
    assert (config.rules.betting, config.rules.seats, config.train.epochs, config.tournament) == ("limit", 6, 7, None)
    assert config.train.opponents == {str(tmp_path / "base" / "bot.py"): 2, "call": 1}


def test_a_mistake_names_the_file_that_holds_it(read, tmp_path):
    (tmp_path / "base.yaml").write_text("train: {epochs: 0}")
    with pytest.raises(ValueError, match=r"(?s)^base.yaml: train.epochs.*The overrides: train.clip"):
        read("extends: base.yaml", "train.clip=9")


def test_a_random_search_is_seeded_and_within_its_bounds(read):
    text = "train: {}\nstudy: {samples: 6, random: {train.learning_rate: {low: 1e-5, high: 1e-2, log: true}, "
    text += "train.epochs: {low: 1, high: 3}, train.network: [[8], [8, 8]]}, grid: {rules.seats: [2, 3]}}"
    arms = read(text)
    assert arms == read(text) != read(text, "seed=1")
    assert len(arms) == 12
    assert all(1e-5 <= arm.config.train.learning_rate <= 1e-2 for arm in arms)
    assert {arm.config.train.epochs for arm in arms} <= {1, 2, 3}
    assert {(tuple(arm.config.tournament.agents), tuple(arm.config.tournament.field)) for arm in arms} == {
        ((), ("rules", "equity"))
    }


@pytest.mark.parametrize("name", shipped())
def test_shipped_configs_are_sound_and_resolve_to_themselves(name, read):
    draft = read_draft(name)
    config = draft.validate()
    assert read(write_yaml(draft.to_data())) == (spread(draft, here=True) if config.study else config)


def test_text_that_looks_like_a_number_survives_writing():
    data = {"a": ["1e3", "none", "5:10", "", 1e-7, 10**20, None], "no": {}}
    assert read_yaml(write_yaml(data), "") == data


def test_configs_are_listed_and_copied_but_never_over_a_file(omaha, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [line.split()[0] for line in omaha("configs").out.splitlines()] == [
        name for name in shipped() if name != "quickstart"
    ]
    assert omaha("configs", "limit").status == 0
    assert read_draft("limit.yaml").validate() == read_draft("limit").validate()
    Path("limit.yaml").write_text("mine")
    assert (omaha("configs", "limit").status, Path("limit.yaml").read_text()) == (2, "mine")


def test_the_schema_fits_the_shipped_configs_and_the_reference_is_current(omaha):
    import jsonschema

    schema = json.loads(omaha("configs", "--schema").out)
    for path in shipped().values():
        jsonschema.validate(read_yaml(path.read_text("utf-8"), ""), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"train": {"epochs": 0}}, schema)
    assert (Path(__file__).parents[2] / "docs" / "config-reference.md").read_text("utf-8") == reference_page()


def test_off_and_none_drop_a_section_and_a_blank_keeps_it(read):
    text = "train:\n  evaluation: off\n  discount:\ntournament: {agents: [trained, call]}\nexploit:\n"
    config = read(text)
    assert (config.train.evaluation.opponents, config.train.discount, config.exploit.agent) == ([], None, None)
    assert config.tournament.agents == ["call"]
    assert read(text, "exploit=none").exploit is read(text, "exploit=off").exploit is None
    arms = read(text + "study: {arms: {with: , without: {exploit: off}}}")
    assert [arm.config.exploit is None for arm in arms] == [False, True]
    assert read(text + "rules: {session: cash}", "rules.session.hands=5").rules.session == {"kind": "cash", "hands": 5}


def test_a_studys_paths_are_found_beside_its_file(read, tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "bot.py").write_text("def decide(decision): return -1")
    arms = "{a: {train: {opponents: [bot.py], evaluation: {every: 5}}}, b: {train.opponents: {bot.py: 1}}}"
    (tmp_path / "sub" / "study.yaml").write_text(f"train: {{}}\nstudy: {{arms: {arms}}}")
    first, second = read("extends: sub/study.yaml")
    assert first.config.train.opponents == second.config.train.opponents == {str(tmp_path / "sub" / "bot.py"): 1}
    assert first.config.train.evaluation.every == 5


def test_a_study_draws_fractions_where_they_fit_and_ignores_no_override(read):
    text = "train: {}\nstudy: {random: {train.entropy: {low: 0, high: 1}}}"
    assert len({arm.config.train.entropy for arm in read(text)}) == 8
    with pytest.raises(ValueError, match="the study varies it"):
        read(text, "train.entropy=0.5")


def test_the_rules_section_has_the_fields_and_defaults_of_rules():
    assert RulesSection().build() == Rules()
    assert list(RulesSection.model_fields) == list(vars(Rules()))
