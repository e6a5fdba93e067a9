"""The operators, for algorithms of one's own."""

import numpy as np

from families import fishery, relay
from feature import row
from peers import QuantEcon

SIZES = 100, 50_000


def some_values(given):
    return np.sin(np.arange(given.problem.states))


@row("`backup`", "QuantEcon", SIZES, on=fishery)
def backup(given):
    model, values = QuantEcon.prepare(given.problem), some_values(given)
    return lambda: model.bellman_operator(values)


@row("`greedy`", "QuantEcon", SIZES, on=relay)
def greedy(given):
    model, values = QuantEcon.prepare(given.problem), some_values(given)
    return lambda: model.compute_greedy(values)
