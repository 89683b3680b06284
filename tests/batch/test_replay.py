import pytest

import simkit as sk
from tests.batch.large import HEIST, cell


@pytest.mark.parametrize("method", ["exact", "simulate"])
def test_a_result_never_mixes_two_rulebooks(method):
    scope = cell()
    result = sk.run(scope["Heist"](), method=method, trials=500)
    before = result.mean("loot")
    scope["ALARM"] = 3
    with pytest.raises(sk.InputError, match="rules of Heist.*changed"):
        result.curve("loot")
    assert result.mean("loot") == before
    scope["ALARM"] = 9
    assert result.curve("loot")["mean"].iloc[-1] == pytest.approx(before)


def test_nor_two_versions_of_a_file(tmp_path):
    (path := tmp_path / "bonus").write_text("9")
    model = cell(HEIST.replace(">= ALARM", ">= int(read())"), read=lambda: path.parent.joinpath("bonus").read_text())
    result = sk.simulate(model["Heist"](), 500)
    path.write_text("3")
    with pytest.raises(sk.InputError, match="changed"):
        result.curve("loot")


def test_a_change_that_moves_nothing_is_no_obstacle():
    scope = cell(HEIST.replace(">= ALARM", ">= LIMITS['alarm']"), LIMITS={"alarm": 9})
    result = sk.simulate(scope["Heist"](), 500)
    scope["LIMITS"]["other"] = 1
    assert result.curve("loot")["mean"].iloc[-1] == pytest.approx(result.mean("loot"))
