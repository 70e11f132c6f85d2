"""The built-in algorithms: their names, their defaults, and which settings each has a use for."""

from typing import Any

POLICY_GRADIENT, NFSP, DEEP_CFR, PSRO, CFR = "regularised-pg", "nfsp", "deep-cfr", "psro", "cfr"
VECTOR = "vector-pg"
SB3 = ("maskable-ppo", "ppo", "a2c", "dqn")
ALGORITHMS = (*SB3, POLICY_GRADIENT, VECTOR, NFSP, DEEP_CFR, PSRO, CFR)
LATEST, PAST = "latest", "past"  # the learner's own selves, among its opponents
TRANSFORMER, TWO_TOWER = NETWORKS = "transformer", "two-tower"
_ENCODINGS = {TRANSFORMER: "tokens", TWO_TOWER: "compact-v1"}

_SELF_PLAY: dict[str, Any] = {"encoding": "compact", "opponents": {LATEST: 1.0}, "network": [128, 128, 64]}
_WITH_MEMORY: dict[str, Any] = {"checkpoint_every": 5_000_000}  # each holds the buffers
DEFAULTS: dict[str, dict[str, Any]] = {
    POLICY_GRADIENT: _SELF_PLAY
    | {"critic": [64, 64], "tables": 2048, "rollout": 4, "batch_size": 2048, "epochs": 1}
    | {"learning_rate": 0.01, "entropy": 0.03, "gae_lambda": 0.7},
    VECTOR: _SELF_PLAY
    | {"encoding": _ENCODINGS[TWO_TOWER], "network": TWO_TOWER, "tables": 32, "learning_rate": 0.007}
    | {"entropy": 0.06, "last_entropy": 0.15, "pull": 0.3, "recency": 4, "exploration": 0.25},
    NFSP: _SELF_PLAY | _WITH_MEMORY | {"batch_size": 512, "epochs": 1, "learning_rate": 0.003, "exploration": 0.15},
    DEEP_CFR: _SELF_PLAY | _WITH_MEMORY | {"tables": 512, "batch_size": 512, "epochs": 2, "learning_rate": 0.003},
    PSRO: _SELF_PLAY
    | {"tables": 2048, "batch_size": 256, "epochs": 1, "learning_rate": 0.003, "exploration": 0.3, "pool": 30},
    CFR: {"opponents": {LATEST: 1.0}, "snapshot_every": 10**12, "checkpoint_every": 500_000_000},
}
# Its passes are dear beside playing, so it takes more and smaller steps, on the decisions that matter.
_TRANSFORMER_DEFAULTS: dict[str, Any] = {"tables": 512, "batch_size": 512, "sample_share": 0.5}
# CFR counts information sets for decisions, millions to an iteration, so it goes by time.
_CFR_MINUTES, _CFR_EVALUATIONS = 2, 10

IN_PARALLEL = (POLICY_GRADIENT, VECTOR)
_FIRST = (*SB3, POLICY_GRADIENT)
_WITH_NETWORKS = (*_FIRST, NFSP, DEEP_CFR, PSRO)
USED_BY: dict[str, tuple[str, ...]] = (
    dict.fromkeys(("pull", "last_entropy", "recency", "games", "precision", "largest_bet"), IN_PARALLEL)
    | dict.fromkeys(("sample_share", "critic"), (POLICY_GRADIENT,))
    | dict.fromkeys(("range_size", "tree_width", "lookahead"), (VECTOR,))
    | dict.fromkeys(("opponents", "rollout", "discount", "gae_lambda"), _FIRST)
    | dict.fromkeys(("entropy", "start"), (*_FIRST, VECTOR))
    | dict.fromkeys(("batch_size", "epochs"), _WITH_NETWORKS)
    | dict.fromkeys(("encoding", "network", "tables", "learning_rate", "device"), (*_WITH_NETWORKS, VECTOR))
    | dict.fromkeys(("response_decisions", "meta_hands", "meta_solver"), (PSRO,))
    | {"exploration": (*IN_PARALLEL, NFSP, PSRO), "remove_luck": (POLICY_GRADIENT, NFSP, PSRO)}
    | {"clip": SB3, "pool": (*_FIRST, PSRO), "memory": (NFSP, DEEP_CFR), "anticipatory": (NFSP,)}
)


def one_spelling(algorithm: str) -> str:
    return algorithm.strip().lower().replace("_", "-").replace("ized", "ised")


def with_defaults(given: dict[str, Any]) -> dict[str, Any]:
    """A `train` section, over the defaults that depend on its algorithm and network."""
    algorithm, defaults = one_spelling(str(given.get("algorithm"))), dict[str, Any]()
    if (network := one_spelling(str(given.get("network")))) in NETWORKS:
        defaults = {"encoding": _ENCODINGS[network]}
        defaults |= _TRANSFORMER_DEFAULTS if (algorithm, network) == (POLICY_GRADIENT, TRANSFORMER) else {}
    if algorithm == CFR:
        defaults = {} if "decisions" in given else {"minutes": _CFR_MINUTES}
        if isinstance(evaluation := given.get("evaluation", {}), dict) and "every" not in evaluation:
            given = given | {"evaluation": {"points": _CFR_EVALUATIONS} | evaluation}
    return DEFAULTS.get(algorithm, {}) | defaults | given
