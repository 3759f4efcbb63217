"""Full strong branching, which changes nothing in the solver."""

from typing import Any

_NO_ITERATION_LIMIT = 2**31 - 1


def strong_branching(model: Any, fractional: bool) -> tuple[list[Any], list[float]]:
    """The fractional or all unfixed integer variables, and their scores. A score is NaN where an LP failed."""
    candidates = (model.getLPBranchCands() if fractional else model.getPseudoBranchCands())[0]
    bound, scores = model.getLPObjVal(), []
    model.startStrongbranch()
    for variable in candidates:
        integral = model.isFeasIntegral(variable.getLPSol())
        down, up, *_, failed = model.getVarStrongbranch(variable, _NO_ITERATION_LIMIT, True, integral)
        gains = [max(down, bound) - bound, max(up, bound) - bound, 0.0]  # an integral value has a third child
        scores.append(float("nan") if failed else model.getBranchScoreMultiple(variable, gains[: 2 + integral]))
    model.endStrongbranch()
    return candidates, scores
