"""The `train` section of a config."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from omaha_env import Actions, Rules
from omaha_env.encodings import Encoding, encoder_for
from omaha_env.plumbing import brief, import_named, names_code, one_of, whole
from omaha_experiments.attacks.registry import UNTRAINED
from omaha_experiments.config.algorithms import (
    ALGORITHMS,
    DEFAULTS,
    IN_PARALLEL,
    LATEST,
    NETWORKS,
    PAST,
    POLICY_GRADIENT,
    SB3,
    USED_BY,
    one_spelling,
    with_defaults,
)
from omaha_experiments.config.fields import (
    Agents,
    Decisions,
    Hands,
    Number,
    Section,
    Threads,
    Widths,
    as_list,
    choice,
    count,
    read_bet_sizes,
)

MAX_ROLLOUT = 2**21
SHAPE_KEYS = ("encoding", "network", "bet_sizes")  # must match those of a `start`, which supplies any left unset
_MAX_WEIGHTS = 10**8


class EvaluationSection(Section):
    """Matches against fixed opponents, and an attack, during training, for the learning curves."""

    opponents: Agents = ["rules"]
    """Each is met alone, always on the same deals; `[]` turns the matches off."""
    every: Decisions = 200_000
    """Decisions between evaluations. There is also one at the end."""
    points: Annotated[int, *count(1, 10_000)] | None = None
    """In place of `every`: this many evaluations, evenly spread over the budget."""
    hands: Hands = 4000
    """Hands against each opponent."""
    attack: Annotated[Literal[UNTRAINED], choice(*UNTRAINED)] | None = None  # type: ignore[valid-type]
    """exact, river-best-response, rollout or local-best-response: it gives the curve of `exploitability`."""
    attack_hands: Hands | None = None
    """Hands for that attack, always the same deals; null is what takes it a few seconds."""


class TrainSection(Section):
    """Trains an agent, which later stages call `trained`. These defaults are SB3's: see docs/algorithms.md."""

    algorithm: str = "maskable-ppo"
    """regularised-pg, vector-pg, nfsp, deep-cfr, psro, cfr, maskable-ppo, ppo, a2c, dqn, or your `file.py:Mine`."""
    decisions: Decisions = 1_000_000
    """The budget, in the learner's decisions, rounded up to whole rollouts."""
    minutes: Annotated[Number, Field(gt=0, le=10**6)] | None = None
    """A budget in place of `decisions`: wall time spent learning, without compiling, evaluating and saving."""
    workers: Annotated[int, *count(1, 1024)] = 1
    """For regularised-pg and vector-pg: processes that learn one policy. `tables` and `batch_size` are each one's."""
    encoding: str = "strength"
    """compact(-v1); cards, strength or tokens, each also `-canonical`; `file.py:function`; or a registered name."""
    bet_sizes: list[float] | Literal["exact"] = [0.5, 1.0]
    """Fractions of the pot, or `exact`."""
    largest_bet: Annotated[Number, Field(ge=1, le=10**6)] | None = None
    """For regularised-pg and vector-pg: the agent never bets or raises by more than this many pots."""
    opponents: dict[str, Annotated[Number, Field(ge=0)]] = {LATEST: 4, PAST: 3, "rules": 1, "call": 0.5, "raise": 0.5}
    """How often each is drawn for a seat: `latest` (the learner), `past` (one of its snapshots), or any agent."""
    snapshot_every: Decisions = 100_000
    """Decisions between snapshots, which join the pool and are saved under `snapshots/`."""
    pool: Annotated[int, *count(1, 200)] = 10
    """How many of the newest snapshots `past` draws from; for psro, the most policies in its population."""
    start: str | None = None
    """`champion`, or an agent or run folder, whose weights the policy starts from."""
    network: Widths | str = [128, 64]
    """The widths of the hidden layers; or, except for SB3, `transformer`, `two-tower` or your `net.py:Net`."""
    network_options: dict[str, Any] = {}
    """Keywords for a module, which is built as `Net(inputs, outputs, **network_options)`."""
    critic: Widths | None = None
    """For regularised-pg: the widths of a critic that reads `compact`; null takes the policy's widths and encoding."""
    tables: Annotated[int, *count(1, 2**16)] = 1024
    """Tables played at once."""
    rollout: Annotated[int, *count(1, 2**16)] = 16
    """Decisions at each table between updates. regularised-pg plays whole hands, until it has at least as many."""
    batch_size: Annotated[int, *count(2, MAX_ROLLOUT)] = 1024
    """Decisions in one gradient step. A2C takes the whole rollout."""
    epochs: Annotated[int, *count(1, 100)] = 2
    """Passes over each rollout. For DQN, nfsp and deep-cfr, how often a decision is replayed on average."""
    learning_rate: Annotated[Number, Field(gt=0, le=1)] = 1e-3
    """It falls in a straight line to a tenth of this; for regularised-pg and vector-pg, to 0.03 of it."""
    entropy: Annotated[Number, Field(ge=0, le=10)] = 0.02
    """The weight of the entropy bonus, which keeps play mixed. Not for DQN."""
    discount: Annotated[Number, Field(gt=0, le=1)] | None = None
    """null is 1 for single hands, so that the return is the payoff, and 0.97 in sessions. Not for regularised-pg."""
    gae_lambda: Annotated[Number, Field(ge=0, le=1)] = 0.9
    """At 1 advantages rest on payoffs alone; lower values trust the critic more. Not for DQN."""
    clip: Annotated[Number, Field(gt=0, le=1)] = 0.2
    """PPO's clipping range."""
    pull: Annotated[Number, Field(ge=0, le=100)] = 0.1
    """For regularised-pg and vector-pg: the weight of the KL divergence from the reference policy."""
    recency: Annotated[Number, Field(ge=0, le=1000)] = 16
    """For regularised-pg and vector-pg: in the average of the weights, update n weighs n to this power."""
    last_entropy: Annotated[Number, Field(gt=0, le=1)] = 0.03
    """For regularised-pg and vector-pg: the share of `entropy` that is left at the end. It falls steadily."""
    exploration: Annotated[Number, Field(ge=0, le=1)] = 0.01
    """For regularised-pg, vector-pg, nfsp and psro: the share of random moves. Except in vector-pg it falls by 70%."""
    remove_luck: bool = True
    """For regularised-pg, nfsp and psro: take the luck of the board out of the returns, as tournaments do."""
    sample_share: Annotated[Number, Field(gt=0, le=1)] = 1.0
    """For regularised-pg: the share of a rollout that each epoch learns from. Decisions that matter are likeliest."""
    precision: Annotated[Literal["float32", "bfloat16"], choice("float32", "bfloat16")] = "float32"
    """For regularised-pg and vector-pg: float32, or bfloat16 for the networks, which only some hardware does faster."""
    games: Annotated[list[dict[str, Any]], Field(max_length=100)] = []
    """For regularised-pg and vector-pg: changes to `rules` that share the training, as in `[{}, {ante: 1}]`."""
    range_size: Annotated[int, *count(8, 4096)] = 64
    """For vector-pg: the hands that are followed at each table."""
    tree_width: Annotated[Number, Field(ge=1, le=64)] = 6
    """For vector-pg: a betting line is always followed if it has one part in this many of its street's weight."""
    lookahead: Annotated[Number, Field(ge=0, le=100)] = 4
    """For vector-pg: on the river, it learns against a rival that has taken a step of this size towards its best."""
    memory: Annotated[int, *count(100, 10**8)] = 400_000
    """For nfsp and deep-cfr: the decisions that a reservoir holds."""
    anticipatory: Annotated[Number, Field(ge=0, le=1)] = 0.1
    """For nfsp: the share of hands in which an opponent plays the best response, and not the average policy."""
    response_decisions: Decisions = 20_000
    """For psro: the training of each best response."""
    meta_hands: Hands = 2000
    """For psro: hands between each two policies, rounded up to a multiple of `tables`."""
    meta_solver: Annotated[Literal["nash", "uniform"], choice("nash", "uniform")] = "nash"
    """For psro: nash, or uniform for fictitious play."""
    checkpoint_every: Decisions = 200_000
    """Decisions between checkpoints."""
    evaluation: EvaluationSection = EvaluationSection()
    threads: Threads = 1
    """Torch's threads. Results repeat exactly only with the same number."""
    device: Annotated[str, Field(pattern=r"^(cpu|mps|cuda(:\d+)?)$")] = "cpu"
    """cpu, cuda, cuda:N or mps."""
    options: dict[str, Any] = {}
    """Anything else that an algorithm of your own needs."""

    @model_validator(mode="before")
    @classmethod
    def _defaults_of_the_algorithm(cls, data: Any) -> Any:
        return with_defaults(data) if isinstance(data, dict) else data

    @field_validator("algorithm")
    @classmethod
    def _known_algorithm(cls, value: str) -> str:
        if names_code(value):
            return value
        return one_of(one_spelling(value), ALGORITHMS, "Unless it is `my_package:train`, it")

    @field_validator("encoding", mode="before")
    @classmethod
    def _known_encoding(cls, value: Any) -> str:
        if isinstance(value, str) and names_code(value):
            return value
        if not isinstance(value, str):
            raise ValueError(f"It must be a name, not {brief(value)}. register_encoding gives one to a function.")
        try:
            known = encoder_for(value).encoding
        except ValueError as error:
            raise ValueError(f"{error} Your own is `file.py:function`, or a name registered in this process.") from None
        return known.removesuffix("-v0") if isinstance(known, str) else value.lower()

    @field_validator("network", mode="before")
    @classmethod
    def _widths_or_a_name(cls, value: Any) -> Any:
        if isinstance(value, str) and names_code(value):
            return value
        if isinstance(value, str) and any(map(str.isalpha, value)):
            return one_of(value, NETWORKS, "Unless it is a list of widths or `net.py:Net`, it")
        return (
            [whole(width, "A width", 1, 8192) for width in value]
            if isinstance(value, list)
            else value
            if not isinstance(value, str)
            else as_list(value)
        )

    @field_validator("device", mode="before")
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        return value.strip().lower().replace("gpu", "cuda") if isinstance(value, str) else value

    @field_validator("bet_sizes", mode="before")
    @classmethod
    def _sound_sizes(cls, value: Any) -> Any:
        return read_bet_sizes(value)

    @field_validator("opponents", mode="before")
    @classmethod
    def _weights(cls, value: Any) -> Any:
        value = as_list(value)
        weights = dict.fromkeys(map(str, value), 1.0) if isinstance(value, list) else value
        if not isinstance(weights, dict) or not any(weights.values()):
            raise ValueError(f"It needs at least one opponent with a weight above 0, not {brief(value)}.")
        return {key.lower() if key.lower() in (LATEST, PAST) else key: weight for key, weight in weights.items()}

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if not 2 <= self.tables * self.rollout <= MAX_ROLLOUT:
            raise ValueError(f"tables times rollout must be from 2 to {MAX_ROLLOUT:,}.")
        if sum(a * b for a, b in zip(self.widths, self.widths[1:], strict=False)) > _MAX_WEIGHTS:
            raise ValueError(f"network must have at most {_MAX_WEIGHTS:,} weights.")
        named = isinstance(self.network, str)
        if self.network_options and not named:
            raise ValueError(
                "network_options are for `transformer`, `two-tower` or a module of your own, and not for widths."
            )
        if named and self.algorithm in SB3:
            raise ValueError(
                f"{self.algorithm} takes only widths as its network: for {self.network}, use {POLICY_GRADIENT}."
            )
        if named and self.algorithm == POLICY_GRADIENT and self.critic is None:
            raise ValueError("A null critic takes the policy's widths, so with a module give critic its own: [64, 64].")
        if self.workers > 1 and self.algorithm in ALGORITHMS and self.algorithm not in IN_PARALLEL:
            raise ValueError(f"{self.algorithm} learns in one process: set workers to 1, or use {POLICY_GRADIENT}.")
        if self.options and self.algorithm in ALGORITHMS:
            raise ValueError(f"options are for an algorithm of your own; {self.algorithm} takes none.")
        return self

    @model_validator(mode="after")
    def _nothing_is_ignored(self) -> Self:
        if self.algorithm == POLICY_GRADIENT and self.discount not in (None, 1):
            raise ValueError(f"{POLICY_GRADIENT} learns each hand by itself, so it takes no discount.")
        usual = {key: field.default for key, field in TrainSection.model_fields.items()} | DEFAULTS.get(
            self.algorithm, {}
        )
        unused = [
            key for key, users in USED_BY.items() if self.algorithm not in users and getattr(self, key) != usual[key]
        ]
        if unused and self.algorithm in ALGORITHMS:
            raise ValueError(f"{self.algorithm} has no use for {' or '.join(unused)}: check train.algorithm.")
        return self

    @property
    def widths(self) -> list[int]:
        return [] if isinstance(self.network, str) else self.network

    def to_data(self) -> dict[str, Any]:
        """Every setting, with only the budget that counts."""
        return self.model_dump(exclude=set() if self.minutes is None else {"decisions"})

    def find_encoding(self) -> Encoding:
        """A built-in encoding's name, or the user's function."""
        if not names_code(self.encoding):
            return encoder_for(self.encoding).encoding
        if not callable(function := import_named(self.encoding)[1]):
            raise ValueError(f"{self.encoding} must name a function of a View, as in file.py:function.")
        return function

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
