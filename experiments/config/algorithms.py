"""The built-in algorithms: their names, their defaults, and which settings each has a use for."""

from typing import Any

POLICY_GRADIENT, NFSP, DEEP_CFR, PSRO, CFR = "regularised-pg", "nfsp", "deep-cfr", "psro", "cfr"
SB3 = ("maskable-ppo", "ppo", "a2c", "dqn")
ALGORITHMS = (*SB3, POLICY_GRADIENT, NFSP, DEEP_CFR, PSRO, CFR)
LATEST, PAST = "latest", "past"  # the learner's own selves, among its opponents
TRANSFORMER = "transformer"

_SELF_PLAY: dict[str, Any] = {"encoding": "compact", "opponents": {LATEST: 1.0}, "network": [128, 128, 64]}
_WITH_MEMORY: dict[str, Any] = {"checkpoint_every": 5_000_000}  # each holds the buffers
DEFAULTS: dict[str, dict[str, Any]] = {
    POLICY_GRADIENT: _SELF_PLAY
    | {"critic": [64, 64], "tables": 2048, "rollout": 4, "batch_size": 2048, "epochs": 1}
    | {"learning_rate": 0.01, "entropy": 0.03, "gae_lambda": 0.7},
    NFSP: _SELF_PLAY | _WITH_MEMORY | {"batch_size": 512, "epochs": 1, "learning_rate": 0.003, "exploration": 0.15},
    DEEP_CFR: _SELF_PLAY | _WITH_MEMORY | {"tables": 512, "batch_size": 512, "epochs": 2, "learning_rate": 0.003},
    PSRO: _SELF_PLAY
    | {"tables": 2048, "batch_size": 256, "epochs": 1, "learning_rate": 0.003, "exploration": 0.3, "pool": 30},
    CFR: {"opponents": {LATEST: 1.0}, "snapshot_every": 10**12, "checkpoint_every": 500_000_000},
}
# Its passes are dear beside playing, so it takes more and smaller steps, on the decisions that matter.
_TRANSFORMER_DEFAULTS: dict[str, Any] = {"encoding": "tokens", "tables": 512, "batch_size": 512, "sample_share": 0.5}
# CFR counts information sets for decisions, millions to an iteration, so it goes by time.
_CFR_MINUTES, _CFR_EVALUATIONS = 2, 10

_FIRST = (*SB3, POLICY_GRADIENT)
_WITH_NETWORKS = (*_FIRST, NFSP, DEEP_CFR, PSRO)
USED_BY: dict[str, tuple[str, ...]] = (
    dict.fromkeys(("pull", "last_entropy", "games", "sample_share", "precision", "critic"), (POLICY_GRADIENT,))
    | dict.fromkeys(("opponents", "rollout", "discount", "entropy", "gae_lambda", "start"), _FIRST)
    | dict.fromkeys(
        ("encoding", "network", "tables", "batch_size", "epochs", "learning_rate", "device"), _WITH_NETWORKS
    )
    | dict.fromkeys(("response_decisions", "meta_hands", "meta_solver"), (PSRO,))
    | dict.fromkeys(("exploration", "remove_luck"), (POLICY_GRADIENT, NFSP, PSRO))
    | {"clip": SB3, "pool": (*_FIRST, PSRO), "memory": (NFSP, DEEP_CFR), "anticipatory": (NFSP,)}
)


def one_spelling(algorithm: str) -> str:
    return algorithm.strip().lower().replace("_", "-").replace("ized", "ised")


def with_defaults(given: dict[str, Any]) -> dict[str, Any]:
    """A `train` section, over the defaults that depend on its algorithm and network."""
    algorithm, defaults = one_spelling(str(given.get("algorithm"))), dict[str, Any]()
    if str(given.get("network")).strip().lower() == TRANSFORMER:
        defaults = _TRANSFORMER_DEFAULTS if algorithm == POLICY_GRADIENT else {"encoding": "tokens"}
    if algorithm == CFR:
        defaults = {} if "decisions" in given else {"minutes": _CFR_MINUTES}
        if isinstance(evaluation := given.get("evaluation", {}), dict) and "every" not in evaluation:
            given = given | {"evaluation": {"points": _CFR_EVALUATIONS} | evaluation}
    return DEFAULTS.get(algorithm, {}) | defaults | given
