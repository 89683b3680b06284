import simkit as sk
from simkit.analysis.common.effort import Effort
from tests.analysis.models import Siege


def test_what_is_cheap_to_solve_once_is_sampled_when_it_must_be_done_a_thousand_times():
    effort = Effort.of(sk.Claim(lv=200, pool=40))
    assert [effort.options(variants, {}).method for variants in (2, 1000)] == ["auto", "simulate"]
    assert effort.options(1000, {"method": "exact"}).method == "exact"
    assert Effort.of(sk.Takeover()).options(100_000, {}).method == "auto"


def test_variants_that_play_far_longer_than_the_model_get_fewer_trials():
    class Long(Siege):
        def turn_cap(self):
            return 200

    alone, with_stalemates = Effort.of(Long()), Effort.of(Long(), Long(truce=4), None)
    assert with_stalemates.options(500, {}).trials < alone.options(500, {}).trials / 10
