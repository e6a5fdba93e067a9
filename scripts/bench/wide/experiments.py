"""Sweeps, thresholds and comparisons."""

from functools import partial

import numpy as np

import plain
from families import fishery, relay
from feature import row, within
from peers import QuantEcon

SIZES, DISCOUNTS = (100, 5000), np.linspace(0.5, 0.97, 48)


def warm_solver(model, setting):
    """A function that solves at a discount, from the values that it last found."""
    values = None

    def solve(discount):
        nonlocal values
        model.beta = discount
        return (values := QuantEcon.solve(model, setting, values))

    return solve


def by_each_setting(problem, work):
    model = QuantEcon.prepare(problem)
    return [lambda s=setting: work(model, warm_solver(model, s)) for setting in plain.settings(problem)]


def sweeping(given):
    return ["sweep", given.path, "--over", "discount=0.5:0.97:0.01"]


@row("`sweep`", "a loop of QuantEcon's best, started warm", SIZES, on=fishery, command=sweeping)
def sweep(given):
    return by_each_setting(given.problem, lambda _, solve: [solve(discount)[0] for discount in DISCOUNTS])


@row("`threshold`", "the same search with QuantEcon's best", SIZES, on=fishery, agree=within(1e-4))
def threshold(given):
    def search(model, solve):
        def action(discount):
            return model.compute_greedy(solve(discount))[given.size // 2]

        points = np.linspace(0.01, 0.97, 32)
        first = action(points[0])
        high = next(point for point in points if action(point) != first)
        low = high - points[1]
        while high - low > 1e-6:
            middle = (low + high) / 2
            low, high = (middle, high) if action(middle) == first else (low, middle)
        return low

    return by_each_setting(given.problem, search)


@row("`compare`", "QuantEcon's best and SciPy", (100, 20_000), on=relay)
def compare(given):
    problem, policy = given.problem, plain.some_policy(given.problem)

    def work(solve):
        best, processes = solve(), (plain.following(problem, policy), plain.at_random(problem))
        return [(best - plain.by_krylov(*process, problem.discount)).max() for process in processes]

    return [partial(work, solve) for solve in plain.solvers(problem)]
