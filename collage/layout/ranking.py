"""Placement in a template when some photos must be bigger or smaller than others."""

import numpy as np

from collage.errors import CollageError, conflict
from collage.layout.brief import Brief
from collage.layout.placement import place, rules
from collage.layout.tiles import areas

WORK_LIMIT = 3.0  # in CP-SAT's deterministic seconds, so that every machine gets the same answer


def place_by_size(brief: Brief, tiles: np.ndarray) -> np.ndarray:
    """Like `place`, but no photo gets a smaller tile than one of less weight."""
    order = place(brief, tiles)
    ranks = np.unique(areas(tiles).round(9), return_inverse=True)[1]
    outranked = (brief.weights[:, None] > brief.weights) & (ranks[order, None] < ranks[order])
    return _solve(brief, tiles, ranks, order) if outranked.any() and brief.placement == "optimal" else order


def _solve(brief: Brief, tiles: np.ndarray, ranks: np.ndarray, hint: np.ndarray) -> np.ndarray:
    from ortools.sat.python import cp_model  # takes a second to import

    model, count = cp_model.CpModel(), len(brief)
    chosen = np.array([[model.new_bool_var("") for _ in range(count)] for _ in range(count)])
    for photo in range(count):
        model.add_exactly_one(chosen[photo])
        model.add_exactly_one(chosen[:, photo])
        model.add_hint(chosen[photo, hint[photo]], True)
    sizes = [cp_model.LinearExpr.weighted_sum(list(row), ranks.tolist()) for row in chosen]
    reasons = {chosen[rule.photo, rule.tile].index: rule.text for rule in rules(brief, tiles)}
    for photo in np.flatnonzero(brief.weights != 1).tolist():
        wish, holds = brief.wishes[photo], model.new_bool_var("")
        sign = 1 if wish.weight > 1 else -1
        reasons[holds.index] = f"{wish.name} is to be {'bigger' if sign > 0 else 'smaller'}"
        for other in np.flatnonzero(sign * (wish.weight - brief.weights) > 0):
            model.add(sign * (sizes[photo] - sizes[other]) >= 0).only_enforce_if(holds)
    model.add_assumptions([model.get_bool_var_from_proto_index(index) for index in reasons])

    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.max_deterministic_time = 1, WORK_LIMIT
    if solver.solve(model) == cp_model.INFEASIBLE:  # with no objective yet, it can name the few at fault
        raise conflict([reasons[index] for index in sorted(solver.sufficient_assumptions_for_infeasibility())])
    model.clear_assumptions()
    model.add_bool_and([model.get_bool_var_from_proto_index(index) for index in reasons])
    costs = np.rint(1e5 * brief.costs(tiles)).astype(int)
    model.minimize(cp_model.LinearExpr.weighted_sum(list(chosen.ravel()), costs.ravel().tolist()))
    if solver.solve(model) not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        raise CollageError("No placement that meets all the directions was found. Give fewer of them.")
    return np.array([[solver.boolean_value(choice) for choice in row].index(True) for row in chosen])
