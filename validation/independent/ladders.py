"""Small problems seldom need tempering, so checks of the ladder must force it."""

from contextlib import AbstractContextManager
from unittest import mock

from bmds.sampling import planning

RUNGS = 4


def forced_ladder() -> AbstractContextManager[object]:
    """Within it, every round after the first has a ladder."""
    next_plan = planning.next_plan

    def with_rungs(last: planning.Plan, *readings: object) -> planning.Plan:
        if last.rungs < RUNGS:
            return planning.Plan(2 * last.sweeps, RUNGS, search=RUNGS)
        return next_plan(last, *readings)

    return mock.patch.object(planning, "next_plan", with_rungs)
