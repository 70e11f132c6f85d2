"""What a config may hold. The JSON Schema and docs/config-reference.md are made from these descriptions."""

import dataclasses
import functools
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    create_model,
    field_validator,
    model_validator,
)

from omaha_env import Actions, Rules
from omaha_env.encodings import Encoding, encoder_for
from omaha_env.game import check_bet_sizes
from omaha_env.plumbing import brief, import_named, names_code, one_of, whole
from omaha_experiments.tournaments.plan import LUCK

FORMAT = 1
POLICY_GRADIENT = "regularised-pg"
ALGORITHMS = ("maskable-ppo", "ppo", "a2c", "dqn", POLICY_GRADIENT)
METHODS = ("best-response", "local-best-response")
LATEST, PAST = "latest", "past"  # the learner's own selves, among its opponents
TRAINED = "trained"
MAX_RUNS = 1000
MAX_ROLLOUT = 2**21
_MAX_WEIGHTS = 10**8
_SB3_KEYS = ("pool", "clip")
_POLICY_GRADIENT_KEYS = ("pull", "last_entropy", "exploration", "remove_luck", "games")
POLICY_GRADIENT_DEFAULTS: dict[str, Any] = {
    "encoding": "compact",
    "opponents": {LATEST: 1.0},
    "network": [128, 128, 64],
    "tables": 2048,
    "rollout": 4,
    "batch_size": 2048,
    "epochs": 1,
    "learning_rate": 0.01,
    "entropy": 0.03,
    "gae_lambda": 0.7,
}


def count(least: int, most: int) -> tuple[Any, ...]:
    return Field(ge=least, le=most), BeforeValidator(functools.partial(whole, name="It", least=least, most=most))


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"It must be a number, not {value}.")
    return value


def _as_list(value: Any) -> Any:
    """`rules` and `rules, equity` mean what `[rules]` and `[rules, equity]` do."""
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return [value] if isinstance(value, int | float) else value


def _one_spelling(algorithm: str) -> str:
    return algorithm.strip().lower().replace("_", "-").replace("ized", "ised")


def _choice(*choices: str) -> BeforeValidator:
    return BeforeValidator(functools.partial(one_of, choices=choices, name="It"))


Number = Annotated[float, BeforeValidator(_not_a_flag)]
Decisions = Annotated[int, *count(1, 10**12)]
Hands = Annotated[int, *count(1, 10**12)]
Seed = Annotated[int, *count(0, 2**128 - 1)]
Agents = Annotated[list[str], BeforeValidator(_as_list)]
Widths = Annotated[list[Annotated[int, *count(1, 8192)]], BeforeValidator(_as_list), Field(max_length=16)]
Threads = Annotated[int, *count(1, 256)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)


_AS_PLAIN_DATA: dict[str, Any] = {
    "blinds": Annotated[list[int] | str, Field(description="Small and big, as `[5, 10]` or `5/10`.")],
    "session": Annotated[
        dict[str, Any] | str | None,
        Field(
            description="`{kind: cash, hands: 100}`, or "
            "`{kind: freezeout, schedule: [[20, 5, 10, 0]], prizes: [70, 30]}`."
        ),
    ],
}
_RULE_KEYS: dict[str, Any] = {
    rule.name: (
        _AS_PLAIN_DATA.get(rule.name, Annotated[rule.type, Field(description=rule.metadata["description"])]),
        Rules().to_dict()[rule.name],
    )
    for rule in dataclasses.fields(Rules)
}


class RulesSection(create_model("RuleKeys", __base__=Section, **_RULE_KEYS)):  # type: ignore[misc]
    """The game. docs/rules.md has the details."""

    @field_validator("*", mode="before")
    @classmethod
    def _as_rules_read_it(cls, value: Any, info: ValidationInfo) -> Any:
        name = str(info.field_name)
        return Rules(**info.data | {name: value}).to_dict()[name]

    def build(self) -> Rules:
        return Rules(**self.model_dump())


class EvaluationSection(Section):
    """Matches against fixed opponents during training, for the learning curves."""

    opponents: Agents = ["rules"]
    """Each is met alone, always on the same deals; `[]` turns evaluation off."""
    every: Decisions = 200_000
    """Decisions between evaluations. There is also one at the end."""
    hands: Hands = 4000
    """Hands against each opponent."""


class TrainSection(Section):
    """Trains an agent, which later stages call `trained`. regularised-pg has other defaults: see docs/self-play.md."""

    algorithm: str = "maskable-ppo"
    """regularised-pg, maskable-ppo, ppo, a2c, dqn, or a function of your own: `my_package:train` or `file.py:train`."""
    decisions: Decisions = 1_000_000
    """The budget, in the learner's decisions, rounded up to whole rollouts."""
    encoding: str = "strength"
    """compact; cards, strength or tokens, each also `-canonical`; `file.py:function`; or a registered name."""
    bet_sizes: list[float] | Literal["exact"] = [0.5, 1.0]
    """Fractions of the pot, or `exact`."""
    opponents: dict[str, Annotated[Number, Field(ge=0)]] = {LATEST: 4, PAST: 3, "rules": 1, "call": 0.5, "raise": 0.5}
    """How often each is drawn for a seat: `latest` (the learner), `past` (one of its snapshots), or any agent."""
    snapshot_every: Decisions = 100_000
    """Decisions between snapshots, which join the pool and are saved under `snapshots/`."""
    pool: Annotated[int, *count(1, 200)] = 10
    """How many of the newest snapshots `past` draws from."""
    start: str | None = None
    """`champion`, or an agent or run folder, whose weights the policy starts from."""
    network: Widths = [128, 64]
    """The widths of the hidden layers."""
    tables: Annotated[int, *count(1, 2**16)] = 1024
    """Tables played at once."""
    rollout: Annotated[int, *count(1, 2**16)] = 16
    """Decisions at each table between updates. regularised-pg plays whole hands, until it has at least as many."""
    batch_size: Annotated[int, *count(2, MAX_ROLLOUT)] = 1024
    """Decisions in one gradient step. A2C takes the whole rollout."""
    epochs: Annotated[int, *count(1, 100)] = 2
    """Passes over each rollout. For DQN, how often a decision is replayed on average."""
    learning_rate: Annotated[Number, Field(gt=0, le=1)] = 1e-3
    """It falls in a straight line to a tenth of this; for regularised-pg, to 0.03 of it."""
    entropy: Annotated[Number, Field(ge=0, le=10)] = 0.02
    """The weight of the entropy bonus, which keeps play mixed. Not for DQN."""
    discount: Annotated[Number, Field(gt=0, le=1)] | None = None
    """null is 1 for single hands, so that the return is the payoff, and 0.97 in sessions. Not for regularised-pg."""
    gae_lambda: Annotated[Number, Field(ge=0, le=1)] = 0.9
    """At 1 advantages rest on payoffs alone; lower values trust the critic more. Not for DQN."""
    clip: Annotated[Number, Field(gt=0, le=1)] = 0.2
    """PPO's clipping range."""
    pull: Annotated[Number, Field(ge=0, le=100)] = 0.1
    """For regularised-pg: the weight of the KL divergence from the reference policy."""
    last_entropy: Annotated[Number, Field(gt=0, le=1)] = 0.03
    """For regularised-pg: the share of `entropy` that is left at the end. It falls by a steady factor."""
    exploration: Annotated[Number, Field(ge=0, le=1)] = 0.01
    """For regularised-pg: the share of training moves made at random. It falls to 0.3 of this."""
    remove_luck: bool = True
    """For regularised-pg: take the luck of the board out of the returns, as tournaments do."""
    games: Annotated[list[dict[str, Any]], Field(max_length=100)] = []
    """For regularised-pg: changes to `rules` that share the tables, as in `[{}, {seats: 6}]`; `{}` changes none."""
    checkpoint_every: Decisions = 200_000
    """Decisions between checkpoints."""
    evaluation: EvaluationSection = EvaluationSection()
    threads: Threads = 1
    """Torch's threads. Results repeat exactly only with the same number."""
    device: Annotated[str, Field(pattern=r"^(cpu|mps|cuda(:\d+)?)$")] = "cpu"
    """cpu, cuda, cuda:N or mps."""
    options: dict[str, Any] = {}
    """Anything else that a function of your own needs."""

    @model_validator(mode="before")
    @classmethod
    def _defaults_of_the_algorithm(cls, data: Any) -> Any:
        named = data.get("algorithm") if isinstance(data, dict) else None
        ours = isinstance(named, str) and _one_spelling(named) == POLICY_GRADIENT
        return POLICY_GRADIENT_DEFAULTS | data if ours else data

    @field_validator("algorithm")
    @classmethod
    def _known_algorithm(cls, value: str) -> str:
        if names_code(value):
            return value
        return one_of(_one_spelling(value), ALGORITHMS, "Unless it is `my_package:train`, it")

    @field_validator("encoding", mode="before")
    @classmethod
    def _known_encoding(cls, value: Any) -> str:
        if isinstance(value, str) and names_code(value):
            return value
        if not isinstance(value, str):
            raise ValueError(f"It must be a name, not {brief(value)}. register_encoding gives one to a function.")
        known = encoder_for(value).encoding
        return known.removesuffix("-v0") if isinstance(known, str) else value.lower()

    @field_validator("device", mode="before")
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        return value.strip().lower().replace("gpu", "cuda") if isinstance(value, str) else value

    @field_validator("bet_sizes", mode="before")
    @classmethod
    def _sound_sizes(cls, value: Any) -> Any:
        sizes = check_bet_sizes(value if isinstance(value, str) else _as_list(value))
        return sizes if isinstance(sizes, str) else list(sizes)

    @field_validator("opponents", mode="before")
    @classmethod
    def _weights(cls, value: Any) -> Any:
        value = _as_list(value)
        weights = dict.fromkeys(map(str, value), 1.0) if isinstance(value, list) else value
        if not isinstance(weights, dict) or not any(weights.values()):
            raise ValueError(f"It needs at least one opponent with a weight above 0, not {brief(value)}.")
        return {key.lower() if key.lower() in (LATEST, PAST) else key: weight for key, weight in weights.items()}

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if not 2 <= self.tables * self.rollout <= MAX_ROLLOUT:
            raise ValueError(f"tables times rollout must be from 2 to {MAX_ROLLOUT:,}.")
        if sum(a * b for a, b in zip(self.network, self.network[1:], strict=False)) > _MAX_WEIGHTS:
            raise ValueError(f"network must have at most {_MAX_WEIGHTS:,} weights.")
        if self.options and self.algorithm in ALGORITHMS:
            raise ValueError(f"options are for a training function of your own; {self.algorithm} takes none.")
        return self

    @model_validator(mode="after")
    def _nothing_is_ignored(self) -> Self:
        if self.algorithm == POLICY_GRADIENT:
            if self.opponents != TrainSection.model_fields["opponents"].default and set(self.opponents) != {LATEST}:
                raise ValueError(f"{POLICY_GRADIENT} plays every seat itself, so it takes no opponents but `latest`.")
            if self.discount not in (None, 1):
                raise ValueError(f"{POLICY_GRADIENT} learns each hand by itself, so it takes no discount.")
        others = _SB3_KEYS if self.algorithm == POLICY_GRADIENT else _POLICY_GRADIENT_KEYS
        unused = [key for key in others if getattr(self, key) != TrainSection.model_fields[key].default]
        if unused and self.algorithm in ALGORITHMS:
            raise ValueError(f"{self.algorithm} has no use for {' or '.join(unused)}: check train.algorithm.")
        return self

    def find_encoding(self) -> Encoding:
        """A built-in encoding's name, or the user's function."""
        if not names_code(self.encoding):
            return encoder_for(self.encoding).encoding
        if not callable(function := import_named(self.encoding)[1]):
            raise ValueError(f"{self.encoding} must name a function of a View, as in file.py:function.")
        return function

    def runs_own_code(self) -> bool:
        return names_code(self.algorithm) or callable(self.find_encoding())

    def games_from(self, rules: Rules) -> list[Rules]:
        games = []
        for number, changes in enumerate(self.games or [{}], 1):
            try:
                games.append(rules.replace(**changes))
                Actions(games[-1], self.bet_sizes)
            except ValueError as error:
                raise ValueError(f"In game {number} of train.games: {error}" if self.games else str(error)) from error
        return games

    def actions_for(self, rules: Rules) -> Actions:
        """Those of the game that has most. Among them, limit's one raise is the largest."""
        return max((Actions(game, self.bet_sizes) for game in self.games_from(rules)), key=len)


class TournamentSection(Section):
    """Ranks agents. docs/tournaments.md has the details."""

    agents: Agents = ["random", "call", "raise", "rules", "equity"]
    """Each is `[label=]AGENT`. A trained agent is entered as well."""
    field: Agents = []
    """If given, each agent plays alone against a table of each of these, rather than against the others."""
    snapshots: bool = False
    """Enter the snapshots of the training too."""
    hands: Hands | None = None
    """For each agent; 20,000 if no length is given."""
    precision: Annotated[Number, Field(gt=0)] | None = None
    """Play until every interval is within this many bb/100 either way."""
    freezeouts: Annotated[int, *count(1, 10**9)] | None = None
    """For each agent; 1,000 if the game is a freezeout and no length is given."""
    luck: Annotated[Literal["corrected", "replayed", "plain"], _choice(*LUCK)] = "corrected"
    """corrected, replayed (deals are replayed, nothing more) or plain."""
    memory_hands: Annotated[int, *count(1, 10**6)] = 100
    """Hands in a session, where agents have memory and the rules set no session."""
    log_hands: bool = False
    """Write every hand to `hands.phhs`."""

    @field_validator("agents")
    @classmethod
    def _entered_anyway(cls, agents: list[str]) -> list[str]:
        return [agent for agent in agents if agent.lower() != TRAINED]


class ExploitSection(Section):
    """Attacks one agent. docs/tournaments.md has the details."""

    agent: str | None = None
    """null is the trained agent."""
    methods: Annotated[
        list[Annotated[Literal["best-response", "local-best-response"], _choice(*METHODS)]],
        BeforeValidator(_as_list),
        Field(min_length=1),
    ] = ["best-response", "local-best-response"]
    """Local best response is left out where it cannot be used."""
    decisions: Decisions = 1_500_000
    """The best response's training budget."""
    hands: Hands = 40_000
    """Fresh hands that score the best response."""
    local_hands: Hands = 2000
    """Fresh hands that local best response plays."""
    threads: Threads = 1
    """Torch's threads."""

    @field_validator("agent")
    @classmethod
    def _the_default(cls, agent: str | None) -> str | None:
        return None if agent is None or agent.lower() == TRAINED else agent


class Between(Section):
    low: Annotated[int | float, BeforeValidator(_not_a_flag)]
    high: Annotated[int | float, BeforeValidator(_not_a_flag)]
    log: bool = False

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.low > self.high or (self.log and self.low <= 0) or max(-self.low, self.high) > 10**15:
            raise ValueError("low must not exceed high, both must be within ±1e15, and on a log scale above 0.")
        return self


Choices = Annotated[list[Any], BeforeValidator(_as_list), Field(min_length=1)]


class StudySection(Section):
    """Repeats the run for each arm and seed. `arms`, `grid` and `random` multiply."""

    arms: dict[str, dict[str, Any]] = {}
    """Named arms, each with its overrides: `{small: {train.network: [64]}}`."""
    grid: dict[str, Choices] = {}
    """Every combination of these values: `{train.encoding: [cards, strength]}`."""
    random: dict[str, Between | Choices] = {}
    """Values to draw, from a list or from `{low: 1e-4, high: 1e-2, log: true}`. Equal draws are one arm."""
    samples: Annotated[int, *count(1, MAX_RUNS)] = 8
    """How many draws `random` makes."""
    seeds: Annotated[int, *count(1, MAX_RUNS)] = 3
    """Each arm runs with this many seeds, counting up from `seed`."""


class Config(Section):
    """An experiment. Its stages run in the order train, tournament, exploit."""

    format: Annotated[int, *count(1, 10**6)] = FORMAT
    """The version of this format."""
    extends: str | None = None
    """A path or shipped name whose settings this file starts from."""
    seed: Seed = 0
    """The same config and seed give the same results."""
    rules: RulesSection = RulesSection()
    train: TrainSection | None = None
    tournament: TournamentSection | None = None
    exploit: ExploitSection | None = None
    study: StudySection | None = None

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if not (self.train or self.tournament or self.exploit):
            raise ValueError("There is nothing to do: add a train, tournament or exploit section.")
        if self.train:
            self.train.games_from(self.rules.build())
        elif self.exploit and self.exploit.agent is None:
            raise ValueError("exploit.agent must name an agent, since there is no train section.")
        elif self.tournament and self.tournament.snapshots:
            raise ValueError("tournament.snapshots needs a train section; else enter a run's snapshots folder.")
        return self

    def to_data(self) -> dict[str, Any]:
        """Every setting, with nothing left to a default that a later release might change."""
        return {key: value for key, value in self.model_dump().items() if value is not None}
