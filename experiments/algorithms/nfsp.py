"""Neural fictitious self-play (Heinrich and Silver, 2016; arXiv 1603.01121).

A Q-network learns a best response from a circular replay memory. A second network learns the average of all those best
responses, by supervised learning from a reservoir of their moves, and is the agent.

Where it departs from the paper:
- One pair of networks serves every seat, and a whole batch of hands is played between updates.
- The learner's own seat always plays the best response, so every hand feeds both memories. Only its opponents follow
  the anticipatory mixture.
- The reservoir holds the greedy action, without the exploration.
- Action values are in pots, and rewards have the board's luck taken out.
- Adam takes the place of plain gradient descent, and the target network is refitted after each batch of hands.
"""

import copy

import torch
from torch import Tensor, nn

from omaha_agents import from_torch
from omaha_env import Agent
from omaha_experiments import CircularBuffer, Learner, ReservoirBuffer, TrainingJob, Trajectories

_MASKED, _GREEDY = -1e9, 1e6  # logits: that of an illegal action, and the factor that makes a softmax an argmax
_REPLAY_SHARE = 0.1  # of `memory`. The paper's is smaller still: old transitions are against an old opponent


def _halved(obs: Tensor) -> Tensor:
    return obs.half() if obs.is_floating_point() else obs


class NFSP(Learner):
    def __init__(self, job: TrainingJob) -> None:
        super().__init__(job)
        self.collector = job.make_collector(opponents=[], privileged=None)
        self.q_network, self.average_policy = job.make_network(), job.make_network()
        self.target_network = copy.deepcopy(self.q_network).eval().requires_grad_(False)
        self.optimizers = [
            torch.optim.Adam(net.parameters(), fused=True) for net in (self.q_network, self.average_policy)
        ]
        self.rl_memory = CircularBuffer(int(_REPLAY_SHARE * job.settings.memory), job.own_seed("transitions"))
        self.sl_memory = ReservoirBuffer(job.settings.memory, job.own_seed("behaviour"))

    def learn(self, done: float) -> dict[str, float]:
        settings = self.job.settings
        batch = self._play(epsilon=settings.exploration * (1 - 0.7 * done))
        self._remember(batch)
        self.decisions += len(batch)

        for optimizer in self.optimizers:
            optimizer.param_groups[0]["lr"] = settings.learning_rate * (1 - 0.9 * done)
        losses = []
        for _ in range(-(-settings.epochs * len(batch) // settings.batch_size)):
            both = torch.stack([self._q_loss(), self._supervised_loss()])
            both.sum().backward()
            nn.utils.clip_grad_norm_(self.q_network.parameters(), 1.0)  # an all-in can be worth many pots
            for optimizer in self.optimizers:
                optimizer.step()
                optimizer.zero_grad()
            losses.append(both.detach())
        self.target_network.load_state_dict(self.q_network.state_dict())
        return dict(zip(("value_loss", "policy_loss"), torch.stack(losses).mean(0).tolist(), strict=True))

    def _play(self, epsilon: float) -> Trajectories:
        """The epsilon-greedy best response, against the anticipatory mixture of it and the average policy."""
        job, eta = self.job, self.job.settings.anticipatory
        best_response = from_torch(self.q_network, job.encoding, job.settings.bet_sizes, rules=job.rules, greedy=True)
        self.collector.set_opponents([self.agent(), best_response], [1 - eta, eta])
        return self.collector.collect(lambda obs: _GREEDY * self.target_network(obs), epsilon)

    def _remember(self, batch: Trajectories) -> None:
        obs, following = _halved(batch.obs), batch.next
        self.sl_memory.add(obs=obs, mask=batch.mask, action=batch.probs.argmax(1))
        self.rl_memory.add(
            obs=obs,
            action=batch.action,
            reward=batch.reward / batch.pot,
            next_obs=obs[following],
            next_mask=batch.mask[following],
            next_pot=(following >= 0) * batch.pot[following] / batch.pot,  # 0 at the end of the hand
        )

    def _q_loss(self) -> Tensor:
        rows = self.rl_memory.sample(self.job.settings.batch_size)
        best_next = self.target_network(rows["next_obs"]).masked_fill(~rows["next_mask"], _MASKED).amax(1)
        values = self.q_network(rows["obs"]).gather(1, rows["action"][:, None])[:, 0]
        return nn.functional.mse_loss(values, rows["reward"] + rows["next_pot"] * best_next)

    def _supervised_loss(self) -> Tensor:
        rows = self.sl_memory.sample(self.job.settings.batch_size)
        logits = self.average_policy(rows["obs"]).masked_fill(~rows["mask"], _MASKED)
        return nn.functional.cross_entropy(logits, rows["action"])

    def agent(self) -> Agent:
        return self.job.make_agent(self.average_policy)
