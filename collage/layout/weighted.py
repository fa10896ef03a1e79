"""Photos that must be bigger or smaller than others: what that promises, and how a template keeps it."""

from collections import defaultdict

import numpy as np

from collage.errors import conflict
from collage.layout.assignment import FORBIDDEN, assign_tiles, cheapest_assignment, rules
from collage.layout.problem import LayoutProblem
from collage.layout.tiles import areas

WORK_LIMIT = 3.0  # in CP-SAT's deterministic seconds, so that every machine gets the same answer
CLEARLY = 1.25  # times the area of another: by judgement, the least that reads as bigger when the shapes differ


def shortfalls(weights: np.ndarray, cell_areas: np.ndarray) -> np.ndarray:
    """Return the log of how far each photo of a weight above 1 is from being clearly bigger than lighter ones."""
    sizes, found = np.log(cell_areas), np.zeros(len(weights))
    for photo in np.flatnonzero(weights > 1):
        lighter = weights < weights[photo]
        lead = np.log(np.minimum(CLEARLY, np.sqrt(weights[photo] / weights[lighter])))
        found[photo] = (sizes[lighter] + lead - sizes[photo]).max(initial=0)
    return found


def outgrown(weights: np.ndarray, cell_areas: np.ndarray) -> np.ndarray:
    """Tell which photos are to be bigger, but are not clearly so."""
    return shortfalls(weights, cell_areas) > 0


def assign_by_weight(problem: LayoutProblem, tiles: np.ndarray) -> np.ndarray:
    """Like `assign_tiles`, but no photo gets a smaller tile than one of less weight."""
    order = assign_tiles(problem, tiles)
    ranks = np.unique(areas(tiles).round(9), return_inverse=True)[1]
    outranked = (problem.weights[:, None] > problem.weights) & (ranks[order, None] < ranks[order])
    return _solve(problem, tiles, ranks) if outranked.any() and not problem.in_turn else order


def _solve(problem: LayoutProblem, tiles: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Sorting both sides tells how many photos of each weight take a tile of each size.

    Any assignment that pairs only such weights and sizes has those same counts, so the cheapest of them is the best.
    """
    levels = np.unique(problem.weights, return_inverse=True)[1]
    quotas = np.zeros((levels.max() + 1, ranks.max() + 1), int)
    np.add.at(quotas, (np.sort(levels), np.sort(ranks)), 1)
    allowed = quotas[levels[:, None], ranks] > 0
    costs = np.where(allowed, problem.costs(tiles), FORBIDDEN)
    claims = defaultdict(list)
    for rule in {rule.photo: rule for rule in rules(problem, tiles)}.values():
        pairing = levels[rule.photo], ranks[rule.tile]
        claims[pairing].append(rule.text)
        if len(claims[pairing]) > quotas[pairing]:
            raise conflict(_at_fault(problem, tiles, ranks) or [*claims[pairing], "the weights ask for other sizes"])
        costs[rule.photo] = costs[:, rule.tile] = FORBIDDEN
        costs[rule.photo, rule.tile] = 0
    return cheapest_assignment(costs)


def _at_fault(problem: LayoutProblem, tiles: np.ndarray, ranks: np.ndarray) -> list[str]:
    """Name a few directions that cannot all be met, or none if CP-SAT does not find them within its limit."""
    from ortools.sat.python import cp_model  # takes a second to import

    model, count = cp_model.CpModel(), len(problem)
    chosen = np.array([[model.new_bool_var("") for _ in range(count)] for _ in range(count)])
    sizes = [model.new_int_var(0, int(ranks.max()), "") for _ in range(count)]
    for photo in range(count):
        model.add_exactly_one(chosen[photo])
        model.add_exactly_one(chosen[:, photo])
        model.add(sizes[photo] == cp_model.LinearExpr.weighted_sum(list(chosen[photo]), ranks.tolist()))
    reasons = {chosen[rule.photo, rule.tile].index: rule.text for rule in rules(problem, tiles)}
    for photo in np.flatnonzero(problem.weights != 1).tolist():
        item, holds = problem.photos[photo], model.new_bool_var("")
        sign = 1 if item.weight > 1 else -1
        reasons[holds.index] = f"{item.name} is to be {'bigger' if sign > 0 else 'smaller'}"
        for other in np.flatnonzero(sign * (item.weight - problem.weights) > 0):
            model.add(sign * (sizes[photo] - sizes[other]) >= 0).only_enforce_if(holds)
    model.add_assumptions([model.get_bool_var_from_proto_index(index) for index in reasons])

    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.max_deterministic_time = 1, WORK_LIMIT
    solver.parameters.catch_sigint_signal = False  # or Ctrl-C would be lost to Python for the rest of the process
    if solver.solve(model) != cp_model.INFEASIBLE:
        return []
    return [reasons[index] for index in sorted(solver.sufficient_assumptions_for_infeasibility())]
