"""The networks of `vector-pg`, run on whole ranges. Their gradients are fed in by hand, a street at a time."""

import copy

import torch
from torch import Tensor, nn

from omaha_agents.networks import TwoTower
from omaha_env.encodings import COMPACT_V1_PARTS
from omaha_experiments.training.vector.deals import Cards

_CRITIC_FEATURES = 32  # so many of a hand's serve the critic too
_AT_ONCE = 1024  # rows whose activations fit a processor's cache


class Towers(nn.Module):
    """The policy, the running average of its weights, and a critic's head on the policy's towers.

    For each action but the fold, the critic values the hands of the seat to act, and then those of its rival.
    """

    def __init__(self, policy: TwoTower) -> None:
        super().__init__()
        self.policy, self.average = policy, copy.deepcopy(policy).requires_grad_(False)
        self.critic_features = min(_CRITIC_FEATURES, policy.features)
        self.critic = nn.Linear(policy.head.in_features, 2 * (policy.outputs - 1) * self.critic_features)
        nn.init.orthogonal_(self.critic.weight, 0.03)
        nn.init.zeros_(self.critic.bias)
        self.to(policy.head.weight.device)


class StreetNetwork:
    """Embeds a street's hands once, and then answers for any public states on it, the same number at each table.

    `towers` may be of a lower precision than `exact`, which prepares their inputs.
    """

    def __init__(self, towers: Towers, exact: TwoTower, cards: Cards) -> None:
        self._towers, self._exact, self._dtype = towers, exact, towers.critic.weight.dtype
        self._tables, self._hands, _ = cards.hands.shape
        self._boards = exact.standardised(cards.boards, COMPACT_V1_PARTS["board"]).to(self._dtype)[:, None]
        parts = self._with_boards(exact.standardised(cards.hands, COMPACT_V1_PARTS["hand"])).split(_AT_ONCE)
        with torch.enable_grad():
            self._embedded = [towers.policy.embed_hands(part) for part in parts]
        self._own, self._reference = (
            torch.cat(rows).unflatten(0, (self._tables, -1)).mT.contiguous()
            for rows in (self._embedded, [towers.average.embed_hands(part) for part in parts])
        )
        self._for_critic = self._own[:, : towers.critic_features].contiguous()
        self._asked: list[tuple[Tensor, Tensor, Tensor]] = []

    def _with_boards(self, rows: Tensor) -> Tensor:
        return torch.cat([self._boards.expand(-1, rows.shape[1], -1), rows.to(self._dtype)], 2).flatten(0, 1)

    def _by_table(self, rows: Tensor, width: int) -> Tensor:
        return rows.view(self._tables, -1, width)

    def __call__(self, betting: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The logits of the policy and of the average, (states, actions, hands), and the critic's for each seat."""
        towers, states = self._towers, len(betting)
        betting = self._exact.standardised(betting, COMPACT_V1_PARTS["betting"])
        public = self._with_boards(self._by_table(betting, betting.shape[1]))
        hidden = towers.policy.public_tower(public)
        heads = (
            towers.policy.head(hidden),
            towers.average.head(towers.average.public_tower(public)),
            towers.critic(hidden),
        )
        logits, reference, values = (
            self._by_table(head, hands.shape[1]).bmm(hands).view(states, -1, self._hands).float()
            for head, hands in zip(heads, (self._own, self._reference, self._for_critic), strict=True)
        )
        self._asked.append((public, heads[0], heads[2]))
        return logits, reference, values.unflatten(1, (2, -1))

    def backward(self, of_logits: list[Tensor], of_values: list[Tensor]) -> None:
        """Add to the weights' gradients, given those of all its answers, in the order that it gave them."""
        towers, features = self._towers, (self._own.shape[1], self._for_critic.shape[1])
        columns = (*zip(*self._asked, strict=True), of_logits, of_values)
        widths = (self._asked[0][0].shape[1], *features, self._hands, self._hands)
        public, policy, critic, logits, values = (
            torch.cat([self._by_table(part.to(self._dtype), width) for part in column], 1)
            for column, width in zip(columns, widths, strict=True)
        )
        with torch.enable_grad():
            hidden = towers.policy.public_tower(public.flatten(0, 1))
            heads = [towers.policy.head(hidden), towers.critic(hidden)]
        of_heads = [logits.bmm(self._own.mT).view_as(heads[0]), values.bmm(self._for_critic.mT).view_as(heads[1])]
        torch.autograd.backward(heads, of_heads)
        of_hands = logits.mT.bmm(policy)
        of_hands[..., : features[1]] += values.mT.bmm(critic)
        for embedded, gradient in zip(self._embedded, of_hands.flatten(0, 1).split(_AT_ONCE), strict=True):
            embedded.backward(gradient)
