"""The schedule's decisions, whatever its constants are."""

import numpy as np
import pytest

from bmds.kernels.lanes import LANES
from bmds.sampling import planning
from bmds.sampling.planning import LEGIBLE_ESS, MARGIN, Plan, legible, next_plan, within
from bmds.sampling.reading import MOST_MEMORY, Reading

GOAL = 400


def read(ladders, ess, least_ess):
    return Reading(ladders, ess, least_ess, least_ess)


BLIND = read(ladders=64, ess=70, least_ess=30)


def test_a_round_is_legible_once_each_ladder_has_moved():
    assert legible(read(64, 300, 200)) and not read(64, 300, 200).stuck
    assert read(64, 300, 50).stuck and not legible(read(64, 300, 50))
    assert not legible(read(64, 70, 70)) and not read(64, 70, 70).stuck
    assert not legible(read(4, LEGIBLE_ESS - 1, LEGIBLE_ESS - 1))
    assert read(4, np.nan, np.nan).stuck


def test_a_legible_trial_fixes_a_kept_round_in_proportion():
    plan = next_plan(Plan(100, 4), read(16, 200, 200), GOAL, LANES)
    assert plan == Plan(100 * MARGIN * GOAL / 200, 4, kept=True, tunes=False, begun=50)
    assert next_plan(Plan(100, 4), read(16, 200, 30), GOAL, LANES).sweeps > plan.sweeps


def test_a_kept_round_begins_in_its_trial_once_the_slowest_quantity_has_moved():
    quick, slow, slowest = (
        next_plan(Plan(100, 4), read(16, 300, least), GOAL, LANES) for least in (300, 40, 24)
    )
    assert (
        100 - Plan(100, 4).adapting >= quick.begun > slow.begun > slowest.begun == 0
        and slowest.kept
    )


def test_a_kept_round_is_at_least_half_new_and_takes_nothing_that_adapted():
    reading = read(16, 900, 900)
    plan = next_plan(Plan(100, 4), reading, GOAL, LANES)
    assert 0 < plan.begun <= plan.sweeps / 2
    failed = next_plan(Plan(100, 4, kept=True), reading, GOAL, LANES)
    assert 0 < failed.begun <= failed.sweeps / 2
    assert next_plan(Plan(100, search=1), reading, GOAL, LANES).begun == 0


def test_a_rare_far_site_does_not_lengthen_the_kept_round_unless_it_is_stuck():
    plans = [
        next_plan(Plan(100, 4), Reading(16, 300, least, 300), GOAL, LANES)
        for least in (300, 20, 10)
    ]
    assert plans[0] == plans[1] != plans[2]


def test_replicas_that_remember_their_starts_lengthen_the_round_and_then_the_ladder():
    free, slow, frozen = (
        next_plan(Plan(200, 2), Reading(32, 150, 100, 100, times * MOST_MEMORY), GOAL, LANES)
        for times in (0, 4, 10)
    )
    assert free.rungs == slow.rungs == 2 and free.sweeps < slow.sweeps
    assert frozen.search >= frozen.rungs > 2


def test_no_forecast_rests_on_a_quantity_that_has_hardly_moved():
    assert not next_plan(Plan(100, 4), read(16, 300, 30), GOAL, LANES).tunes
    assert next_plan(Plan(100, 4), read(16, 300, 20), GOAL, LANES).tunes


def test_a_kept_round_that_failed_is_followed_by_a_longer_one_whatever_the_forecast():
    assert next_plan(Plan(100, 1, kept=True), read(64, 5000, 5000), GOAL, 1).sweeps >= 150


@pytest.mark.parametrize("most_rungs", [1, 8, 16])
def test_blind_trials_grow_and_ladders_only_as_replicas_can_cross_them(most_rungs):
    plan = Plan(planning.FIRST_SWEEPS)
    for _ in range(9):
        last, plan = plan, next_plan(plan, BLIND, GOAL, most_rungs)
        assert plan.sweeps >= 2 * last.sweeps and not plan.kept
        assert last.rungs <= plan.rungs <= max(plan.search, 1) <= most_rungs
        assert LANES % plan.rungs == 0 and plan.search**2 <= plan.sweeps
    assert plan.rungs == most_rungs


def test_a_trial_is_repeated_if_the_kept_round_would_be_very_much_longer():
    reading = read(16, 60, 17)
    assert legible(reading) and not next_plan(Plan(100, 4), reading, GOAL, LANES).kept


def test_a_few_slow_quantities_get_jumps_and_a_kept_round_but_only_once_in_a_row():
    reading = read(64, 600, 40)
    plan = next_plan(Plan(100), reading, GOAL, LANES)
    assert plan.kept and plan.tunes and not plan.melts and plan.sweeps > 100
    assert next_plan(plan, reading, GOAL, LANES).melts


def test_no_plan_exceeds_the_work_left_and_the_last_is_kept():
    assert within(Plan(100, 2), 1e4, 1) == Plan(100, 2)
    assert within(Plan(100, 2), 150.5, 1) == Plan(150, 1, kept=True, tunes=False)
    assert within(Plan(100, 2, kept=True), 1e4, 1) == Plan(100, 2, kept=True)
    assert within(Plan(100, 2, kept=True), 60, 1) == Plan(60, 1, kept=True, tunes=False)
    begun = Plan(100, 2, kept=True, tunes=False, begun=30)
    assert within(begun, 70, 2) == begun and within(begun, 50, 2).sweeps == 80
    assert within(Plan(100), 0, 1) == Plan(0, kept=True, tunes=False)


def test_a_kept_round_far_short_of_its_forecast_lengthens_the_ladder():
    plan = next_plan(Plan(1000, 1, kept=True), read(64, 110, 100), GOAL, LANES)
    assert plan.search >= plan.rungs > 1 and not plan.kept


def test_only_hopeless_replicas_are_replaced_and_a_lone_leader_needs_a_long_lead():
    energies = 100 + np.sqrt(50) * np.random.default_rng(0).normal(size=16)
    assert planning.rescues(energies, 100).tolist() == list(range(16))
    assert planning.rescues(energies - 100 * np.eye(16)[3], 100).tolist() == list(range(16))
    assert set(planning.rescues(energies - 100 * np.eye(16)[3:5].sum(0), 100)) == {3, 4}
    assert set(planning.rescues(energies - 500 * np.eye(16)[3], 100)) == {3}
    energies[[0, 7]] += 500
    sources = planning.rescues(energies, 100)
    assert np.flatnonzero(sources != np.arange(16)).tolist() == [0, 7]
    assert not {0, 7} & set(sources)


def test_stiffer_maps_are_melted_at_a_higher_heat():
    loose, senate, house = (planning.melting_beta(*m) for m in [(1, 5), (10, 100), (10, 440)])
    assert 0 < house < senate < loose < 1


def test_only_maps_that_a_ladder_can_heat_get_one():
    assert [planning.longest_ladder(200, chains) for chains in (1, 2)] == [LANES, LANES // 2]
    assert planning.longest_ladder(200_000, 1) == 1


@pytest.mark.parametrize("unknowns", [100, 1000])
def test_a_normal_posterior_accepts_about_a_third_of_exchanges(unknowns):
    betas = planning.ladder(8, unknowns, 0)
    energies = np.random.default_rng(0).chisquare(unknowns, (4000, 8)) / 2 / betas
    chances = np.minimum(np.exp(np.diff(betas) * np.diff(energies)), 1).mean(axis=0)
    assert betas[0] == 1 and np.all((chances > 0.25) & (chances < 0.5))


def test_a_ladder_goes_no_hotter_than_melting():
    assert planning.ladder(16, 10, 0.05)[[0, -1]] == pytest.approx([1, 0.05])
    assert planning.ladder(1, 10, 0.05).tolist() == [1]
