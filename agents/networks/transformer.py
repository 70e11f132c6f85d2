"""A small transformer for the `tokens` encoding."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from omaha_env import layout
from omaha_env.plumbing import whole

AT = layout("tokens")
SIZE = AT["moves"].stop
_DIGITS, _MOVE_TOKENS, _SLOTS, _STREETS, _KINDS, _TURNS = 4, 7, 10, 4, 4, 6
_AMOUNTS = (AT["small_blind"].start, AT["max_raise"].stop)


def _chips(digits: Tensor) -> Tensor:
    return digits.unflatten(-1, (-1, _DIGITS)).float() @ digits.new_tensor([1e6, 1e4, 1e2, 1], dtype=torch.float32)


class Block(nn.Module):
    """Attention and a feed-forward layer, each on a normalised input."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.norm = heads, nn.LayerNorm(width)
        self.query, self.key_value = nn.Linear(width, width), nn.Linear(width, 2 * width, bias=False)
        self.merge = nn.Linear(width, width)
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, tokens: Tensor, queries: int) -> Tensor:
        """Only the first `queries` tokens are worked out."""
        normal = self.norm(tokens)
        key, value = self.key_value(normal).unflatten(2, (2, self.heads, -1)).permute(2, 0, 3, 1, 4)
        query = self.query(normal[:, :queries]).unflatten(2, (self.heads, -1)).transpose(1, 2)
        attended = functional.scaled_dot_product_attention(query, key, value)
        tokens = tokens[:, :queries] + self.merge(attended.transpose(1, 2).flatten(2))
        return tokens + self.feed(tokens)


class Transformer(nn.Module):
    """From `tokens` to a logit for each action. It attends over eleven tokens: the stakes, the betting, and each card.

    A card is embedded by its rank, its place, and how many cards in the hand and on the board share its rank and its
    suit, so suits have no names. The betting is the sum of an embedding for each move, by street, turn, seat and kind.
    """

    def __init__(self, inputs: int, outputs: int, width: int = 32, layers: int = 2, heads: int = 2) -> None:
        super().__init__()
        if inputs != SIZE:
            raise ValueError("The transformer reads the `tokens` encoding: set train.encoding to tokens.")
        width, layers = whole(width, "width", 1, 4096), whole(layers, "layers", 1, 64)
        if width % whole(heads, "heads", 1, width):
            raise ValueError(f"width must be a multiple of heads, and {width} is not one of {heads}.")
        self.options = {"width": width, "layers": layers, "heads": int(heads)}
        self.rank, self.company = nn.Embedding(4 * 14, width), nn.Embedding(2 * 5 * 6, width)
        self.pairs, self.move = (
            nn.Embedding(2 * 5 * 5, width),
            nn.EmbeddingBag(_STREETS * _TURNS * 2 * _KINDS + _STREETS * _SLOTS * _KINDS, width, mode="sum"),
        )
        self.size = nn.EmbeddingBag(_STREETS * 2, width, mode="sum")
        for table in (self.rank, self.company, self.pairs, self.move, self.size):
            nn.init.normal_(table.weight, std=0.3)
        self.stakes = nn.Linear(_STREETS + 4 + 7 + 6 * _SLOTS + 1, width)
        self.blocks = nn.ModuleList(Block(width, int(heads)) for _ in range(layers))
        self.head = nn.Sequential(
            nn.Linear(6 * width, 4 * width),
            nn.ReLU(),
            nn.Linear(4 * width, 2 * width),
            nn.ReLU(),
            nn.Linear(2 * width, outputs),
        )

    def _cards(self, obs: Tensor) -> Tensor:
        cards = obs[:, : AT["board"].stop].long()
        ranks, suits, dealt = (cards + 3) // 4, (cards - 1) % 4, cards > 0
        on_board = torch.arange(9, device=obs.device) >= 4
        place = (torch.arange(9, device=obs.device) - 5).clamp(min=1) * on_board  # hole, flop, turn, river

        def shared(kinds: Tensor, count: int, base: int) -> Tensor:
            """One number for how many of the hand's cards, and of the board's, are of each card's kind."""
            worth = torch.where(on_board, 1, base) * dealt
            return kinds.new_zeros(len(kinds), count).scatter_add_(1, kinds, worth).gather(1, kinds) * dealt

        company, pairs = shared(suits, 4, 6) + 30 * on_board, shared(ranks, 14, 5) + 25 * on_board
        return self.rank(14 * place + ranks) + self.company(company) + self.pairs(pairs)

    def _stakes(self, obs: Tensor, big_blind: Tensor) -> Tensor:
        amounts = _chips(obs[:, slice(*_AMOUNTS)])
        by_seat = _chips(obs[:, AT["stacks"].start : AT["bets"].stop])
        sizes = torch.log1p(torch.hstack([amounts, by_seat]) / big_blind) / 2
        price = 3 * amounts[:, 4:5] / (amounts[:, 3:4] + amounts[:, 4:5]).clamp(min=1)
        kinds = [
            (obs[:, AT[name], None] == torch.arange(1, count + 1, device=obs.device)).flatten(1)
            for name, count in (("street", _STREETS), ("betting", 3), ("hi_lo", 1), ("button", _SLOTS), ("seats", 3))
        ]
        return self.stakes(torch.hstack([sizes, price, torch.hstack(kinds).float()]))

    def _betting(self, obs: Tensor, big_blind: Tensor) -> Tensor:
        moves = obs[:, AT["moves"]].unflatten(1, (-1, _MOVE_TOKENS))
        row, turn = moves[:, :, 0].nonzero(as_tuple=True)
        made = moves[row, turn]
        street, slot, kind = made[:, :3].long().T - 1
        position = torch.arange(len(row), device=obs.device)
        opens = (turn == 0) | (street != street.roll(1))
        turn = (position - (position * opens).cummax(0).values).clamp(max=_TURNS - 1) if len(row) else turn
        back, other = (obs[row, AT["street"].start] - 1 - street).clamp(min=0), slot > 0
        in_order = ((back * _TURNS + turn) * 2 + other) * _KINDS + kind
        by_seat = _STREETS * _TURNS * 2 * _KINDS + (street * _SLOTS + slot) * _KINDS + kind
        starts = torch.searchsorted(row.contiguous(), torch.arange(len(obs), device=obs.device))
        sizes = torch.log1p(_chips(made[:, 3:]) / big_blind[row])[:, 0].to(self.size.weight.dtype) / 2
        return self.move(torch.stack([in_order, by_seat], 1).flatten(), 2 * starts) + self.size(
            2 * back + other, starts, sizes
        )

    def forward(self, obs: Tensor) -> Tensor:
        with torch.autocast(obs.device.type, enabled=False):  # chips need every digit
            big_blind = _chips(obs[:, AT["big_blind"]]).clamp(min=1)
            summary = torch.stack([self._stakes(obs, big_blind), self._betting(obs, big_blind)], 1)
        tokens = torch.hstack([summary, self._cards(obs)])
        for block in self.blocks[:-1]:
            tokens = block(tokens, tokens.shape[1])
        pooled = [tokens[:, 2:6].mean(1), tokens[:, 6:].mean(1)]
        return self.head(torch.hstack([self.blocks[-1](tokens, 2).flatten(1), summary.flatten(1), *pooled]))
