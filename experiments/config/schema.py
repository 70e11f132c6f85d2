"""What a config may hold. The JSON Schema and docs/config-reference.md are made from these descriptions."""

import dataclasses
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    ValidationInfo,
    create_model,
    field_validator,
    model_validator,
)

from omaha_env import Rules
from omaha_experiments.attacks.registry import METHODS
from omaha_experiments.config.attacker import check_attacker
from omaha_experiments.config.fields import (
    Agents,
    Decisions,
    Hands,
    Number,
    Section,
    Seed,
    Threads,
    as_list,
    choice,
    count,
    not_a_flag,
    read_bet_sizes,
)
from omaha_experiments.config.train import TrainSection
from omaha_experiments.tournaments.plan import LUCK

FORMAT = 1
TRAINED = "trained"
MAX_RUNS = 1000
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
        Rules().to_dict().get(rule.name, rule.default),
    )
    for rule in dataclasses.fields(Rules)
}


class RulesSection(create_model("RuleKeys", __base__=Section, **_RULE_KEYS)):  # type: ignore[misc]
    """The game. docs/rules.md has the details."""

    @field_validator("*", mode="before")
    @classmethod
    def _as_rules_read_it(cls, value: Any, info: ValidationInfo) -> Any:
        name = str(info.field_name)
        rules = Rules(**info.data | {name: value})
        return rules.to_dict().get(name, getattr(rules, name))

    def build(self) -> Rules:
        return Rules(**self.model_dump())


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
    luck: Annotated[Literal["corrected", "replayed", "plain"], choice(*LUCK)] = "corrected"
    """corrected, replayed (deals are replayed, nothing more) or plain."""
    memory_hands: Annotated[int, *count(1, 10**6)] = 100
    """Hands in a session, where agents have memory and the rules set no session."""
    time_limit: Annotated[Number, Field(gt=0, le=10**6)] = 60
    """Seconds that a bot from a file or package may take over one decision."""
    log_hands: bool = False
    """Write every hand to `hands.phhs`."""

    @field_validator("agents")
    @classmethod
    def _entered_anyway(cls, agents: list[str]) -> list[str]:
        return [agent for agent in agents if agent.lower() != TRAINED]


Method = Annotated[Literal[METHODS], choice(*METHODS)]  # type: ignore[valid-type]


class ExploitSection(Section):
    """Attacks an agent. docs/exploitability.md has the details."""

    agent: str | None = None
    """null is the trained agent. A folder stands for each agent in it."""
    methods: Annotated[list[Method], BeforeValidator(as_list), Field(min_length=1)] | None = None
    """Of exact, river-best-response, rollout, best-response and local-best-response; null chooses for the game."""
    bet_sizes: list[float] | Literal["exact"] | None = None
    """Fractions of the pot that every attack is held to; null leaves each its own."""
    decisions: Decisions = 1_500_000
    """The best response's training budget."""
    train: dict[str, Any] = {}
    """Changes to how it learns, with the keys of `train`: `{learning_rate: 0.002}`."""
    hands: Hands = 40_000
    """Fresh hands that score each attack."""
    local_hands: Hands = 2000
    """The same for local-best-response and rollout, which search at every decision."""
    threads: Threads = 1
    """Torch's threads."""

    @field_validator("bet_sizes", mode="before")
    @classmethod
    def _sound_sizes(cls, value: Any) -> Any:
        return None if value is None else read_bet_sizes(value)

    @field_validator("train")
    @classmethod
    def _sound_training(cls, changes: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        check_attacker(changes, info.data.get("bet_sizes"))
        return changes

    @field_validator("agent")
    @classmethod
    def _the_default(cls, agent: str | None) -> str | None:
        return None if agent is None or agent.lower() == TRAINED else agent


class Between(Section):
    low: Annotated[int | float, BeforeValidator(not_a_flag)]
    high: Annotated[int | float, BeforeValidator(not_a_flag)]
    log: bool = False

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.low > self.high or (self.log and self.low <= 0) or max(-self.low, self.high) > 10**15:
            raise ValueError("low must not exceed high, both must be within ±1e15, and on a log scale above 0.")
        return self


Choices = Annotated[list[Any], BeforeValidator(as_list), Field(min_length=1)]


class StudySection(Section):
    """Repeats the run for each arm and seed. `games`, `arms`, `grid` and `random` multiply."""

    arms: dict[str, dict[str, Any]] = {}
    """Named arms, each with its overrides: `{small: {train.network: [64]}}`."""
    games: dict[str, dict[str, Any]] = {}
    """Named overrides too, but arms are compared only within each: `{six seats: {rules.seats: 6}}`."""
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
        data = self.model_dump() | {"train": self.train and self.train.to_data()}
        return {key: value for key, value in data.items() if value is not None}
