"""Other libraries learn from the environments, unmodified."""

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import SubprocVecEnv

import omaha_agents
import omaha_env
from omaha_env import Hand, Rules
from omaha_experiments import tournament

SETTINGS = {"betting": "limit", "encoding": "strength", "illegal": "raise"}  # so a masked action fails the test


def single():
    return Monitor(gymnasium.make("omaha_env:OmahaHiLo-v0", opponents=[omaha_agents.load("call")], **SETTINGS))


@pytest.mark.parametrize(
    "make",
    [
        single,
        lambda: SubprocVecEnv([single, single], start_method="fork"),
        lambda: omaha_env.sb3.make_vec_env(64, opponents=[omaha_agents.load("call")], **SETTINGS),
    ],
    ids=["single", "SubprocVecEnv", "VecEnv"],
)
def test_maskable_ppo_learns_to_beat_call(make):
    single().reset(seed=0)  # compiled before any fork
    env = make()
    n_steps = 512 // getattr(env, "num_envs", 1)
    model = MaskablePPO(
        "MlpPolicy", env, n_steps=n_steps, batch_size=128, n_epochs=4, gamma=1, learning_rate=2e-3, seed=0, device="cpu"
    )
    model.learn(4096)
    evaluate_policy(model, env, n_eval_episodes=32, deterministic=False)
    env.close()
    agent = omaha_agents.from_sb3(model, "strength")
    standing = tournament({"learned": agent}, Rules("limit"), 6000, field=["call"])["standings"][0]
    assert standing["ci95"][0] > 5


class Witness:
    """Keeps the learner's payoff of each hand that it acted in, as its left neighbour saw it."""

    def __init__(self, payoffs):
        self.payoffs, self.table = payoffs, None

    def __deepcopy__(self, memo):
        return Witness(self.payoffs)

    def act(self, view, rng):
        return omaha_agents.load("random").act(view, rng)

    def hand_over(self, result):
        if result.seat == 1 and any(move.seat == 0 for move in result.history):
            self.payoffs.append(result.payoffs[0] / 10)


@pytest.mark.parametrize("seats", [2, 6])
def test_the_return_that_sb3_learns_from_is_the_learners_own_payoff(seats):
    payoffs, returns = [], []

    class Reader(BaseCallback):
        def _on_step(self):
            return True

        def _on_rollout_end(self):
            buffer = self.model.rollout_buffer
            returns.extend(np.split(buffer.returns[:, 0].copy(), np.flatnonzero(buffer.episode_starts[:, 0]))[1:-1])

    env = omaha_env.sb3.make_vec_env(1, seats=seats, opponents=[Witness(payoffs)])
    MaskablePPO("MlpPolicy", env, n_steps=256, n_epochs=1, gamma=1, gae_lambda=1, seed=0).learn(256, Reader())
    assert len(returns) > 50
    assert min(payoffs) < 0 < max(payoffs)
    for of_one_hand, payoff in zip(returns, payoffs, strict=False):
        assert of_one_hand == pytest.approx(payoff, abs=1e-3)


class Recorded(omaha_env.OmahaEnv):
    """Notes each finished hand's payoffs, in big blinds."""

    def __init__(self, **settings):
        super().__init__(**settings)
        self.payoffs = []

    def step(self, action):
        super().step(action)
        hand: Hand = self.hand
        if action is not None and hand.over:
            self.payoffs.append([payoff / 10 for payoff in hand.payoffs])


@pytest.mark.parametrize("seats", [2, 3])
def test_tianshou_trains_and_records_the_payoffs(seats):
    from tianshou.algorithm import DQN, MultiAgentOffPolicyAlgorithm
    from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
    from tianshou.algorithm.optim import AdamOptimizerFactory
    from tianshou.data import Collector, VectorReplayBuffer
    from tianshou.env import DummyVectorEnv, PettingZooEnv
    from tianshou.utils.net.common import Net
    from tianshou.utils.torch_utils import policy_within_training_step

    table = Recorded(seats=seats)
    env = PettingZooEnv(table)
    networks = [
        Net(state_shape=env.observation_space["observation"].shape, action_shape=6, hidden_sizes=[16])
        for _ in range(seats)
    ]
    policies = [DiscreteQLearningPolicy(model=net, action_space=env.action_space, eps_training=0.5) for net in networks]
    algorithm = MultiAgentOffPolicyAlgorithm(
        algorithms=[DQN(policy=policy, optim=AdamOptimizerFactory(lr=1e-3), gamma=1.0) for policy in policies], env=env
    )
    buffer = VectorReplayBuffer(2000, 1)
    collector = Collector(algorithm, DummyVectorEnv([lambda: env]), buffer, exploration_noise=True)
    collector.reset(gym_reset_kwargs={"seed": 0})
    before = [weights.clone() for weights in networks[0].parameters()]
    with policy_within_training_step(algorithm.policy):
        collector.collect(n_episode=40)
        algorithm.update(buffer, sample_size=64)

    recorded = buffer[: len(buffer)]
    assert recorded.rew[recorded.done].tolist() == table.payoffs
    assert len(table.payoffs) == 40
    assert not recorded.rew[~recorded.done].any()
    assert not all(map(torch.equal, before, networks[0].parameters()))


@pytest.mark.parametrize("seats", [2, 3])
def test_torchrl_trains_and_records_the_payoffs(seats):
    from tensordict.nn import TensorDictModule, TensorDictSequential
    from torchrl.envs import PettingZooWrapper
    from torchrl.modules import MaskedCategorical, ProbabilisticActor

    table = Recorded(seats=seats)
    env = PettingZooWrapper(table, use_mask=True, categorical_actions=True, seed=0)
    network = torch.nn.Linear(table.observation_space("player_0")["observation"].shape[0], 6)
    actors = [
        ProbabilisticActor(
            TensorDictModule(network, [(seat, "observation", "observation")], [(seat, "logits")]),
            in_keys={"logits": (seat, "logits"), "mask": (seat, "action_mask")},
            out_keys=[(seat, "action")],
            distribution_class=MaskedCategorical,
            return_log_prob=True,
            log_prob_key=(seat, "log_prob"),
            default_interaction_type="random",
        )
        for seat in table.possible_agents
    ]
    optimizer, before, recorded = torch.optim.Adam(network.parameters()), network.weight.clone(), []
    for _ in range(15):
        hand = env.rollout(100, TensorDictSequential(*actors))
        returns = [hand["next", seat, "reward"].sum() for seat in table.possible_agents]
        recorded.append([total.item() for total in returns])
        chosen = [(hand[seat, "log_prob"] * hand[seat, "mask"]).sum() for seat in table.possible_agents]
        optimizer.zero_grad()
        (-torch.stack(chosen) @ torch.stack(returns)).backward()
        optimizer.step()

    np.testing.assert_allclose(recorded, table.payoffs, atol=1e-4)
    assert np.abs(recorded).sum() > 0
    assert not torch.equal(before, network.weight)
