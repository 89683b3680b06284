import sys
from xml.etree import ElementTree

import matplotlib as mpl
import matplotlib.image
import matplotlib.style
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import simkit as sk
from simkit import charts
from simkit.charts.blocks import cell_words
from tests.scratch import succeeds

NAMES = ["$x^{$", "_hidden"]
TABLE = pd.DataFrame({"x": [1, 2, 1, 2], "who": np.repeat(NAMES, 2), "mean": [0.2, 0.4, 0.8, 0.6]}).eval(
    "low = mean - 0.1\nhigh = mean + 0.1"
)


def axes():
    return Figure().add_subplot()


def words(ax):
    return {text.text for text in ElementTree.fromstring(charts.image(ax, "svg")).iterfind(".//{*}text")}


@pytest.mark.parametrize("name", ["lines", "steps", "stacked", "bars", "histogram", "heat_map"])
def test_a_plotter_returns_the_axes_shows_names_as_text_and_leaves_settings_alone(name):
    before, ax = dict(mpl.rcParams.copy()), axes()
    assert getattr(charts, name)(TABLE, "x", "who", ax=ax, title="$a^{$") is ax
    assert {*NAMES, "$a^{$"} <= words(ax)
    assert dict(mpl.rcParams.copy()) == before


def test_lines_draw_the_figures_in_order_with_their_band():
    ax = charts.lines(TABLE[::-1], "x", "who", ax=axes())
    assert [line.get_xydata().tolist() for line in ax.lines] == [[[1, 0.8], [2, 0.6]], [[1, 0.2], [2, 0.4]]]
    band = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert (band.min(), band.max()) == pytest.approx((0.5, 0.9))


def test_a_heat_map_puts_each_figure_in_its_cell_and_never_shows_the_unseen_as_impossible():
    table = TABLE.assign(mean=[0, 0, 0.8, 1], low=[0, 0, 0.7, 0.99], high=[0, 0.01, 0.9, 1])
    ax = charts.heat_map(table, "x", "who", percent=True, ax=axes())
    *written, doubt = ax.texts
    assert doubt.get_text().endswith("within ±10 points")
    cells = {text.get_position(): text.get_text() for text in written}
    assert cells == {(0, 0): "0%", (1, 0): "<1%", (0, 1): "80%", (1, 1): ">99%"}


def test_signed_bars_colour_losses_and_write_the_sign():
    ax = charts.bars(pd.DataFrame({"what": ["a", "b"], "mean": [2.0, -1.0]}), "what", signed=True, ax=axes())
    gain, loss = ax.patches
    assert (gain.get_width(), loss.get_width()) == (2, -1)
    assert gain.get_facecolor() != loss.get_facecolor()
    assert [text.get_text() for text in ax.texts] == ["+2", "-1"]


def test_a_bar_shows_only_the_impossible_as_0():
    table = pd.DataFrame({"what": list("abc"), "mean": [0, 0, 1], "low": [0, 0, 0.98], "high": [0, 0.02, 1]})
    ax = charts.bars(table, "what", percent=True, ax=axes())
    assert [text.get_text() for text in ax.texts] == ["0%", "<2.0%", ">98.0%"]


def test_a_long_title_beside_long_labels_stays_in_the_picture():
    table = pd.DataFrame({"what": ["exceptional_halves=never"], "mean": [1.0]})
    ax = charts.bars(table, "what", title="What each reading does to the chance that the attacker takes the territory")
    ax.figure.draw_without_rendering()
    assert ax.figure.get_tightbbox().x1 <= ax.figure.get_figwidth()


def test_shares_stack():
    ax = charts.stacked(TABLE, "x", "who", ax=axes())
    assert [bar.get_y() for bar in ax.patches] == pytest.approx([0, 0, 0.2, 0.4])


def test_a_fan_has_the_bands_that_the_table_has():
    ax = charts.fan(TABLE[:2].assign(p10=0, p50=0.5, p90=1), "x", ax=axes())
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["mean", "median", "middle 80%"]


def test_figures_that_do_not_exist_are_written_not_drawn():
    table = TABLE.assign(mean=[np.inf, np.nan, 1, 2])
    for plotter in (charts.bars, charts.heat_map):
        assert {"never", "n/a"} <= words(plotter(table, "x", "who", ax=axes()))


@pytest.mark.parametrize("kind", ["png", "SVG", "pdf"])
def test_saving_makes_the_folder_and_the_same_bytes(kind, tmp_path):
    def draw(ax):
        charts.lines(TABLE, "x", "who", ax=ax)

    first, second = (charts.save(draw, tmp_path / folder / f"chart.{kind}") for folder in ("a/b", "c"))
    assert first.read_bytes() == second.read_bytes()
    assert kind.casefold().encode() in first.read_bytes()[:400].lower()


def test_saving_needs_no_pyplot(tmp_path):
    script = (
        "import sys, simkit as sk; sk.charts.save(sk.run(sk.Pool()).plot(), 'a.png');"
        "print('matplotlib.pyplot' in sys.modules)"
    )
    assert succeeds(sys.executable, "-c", script, folder=tmp_path).strip() == "False"


def test_bad_input_is_named(tmp_path):
    with pytest.raises(sk.InputError, match=r"\.png, \.svg or \.pdf"):
        charts.save(axes(), tmp_path / "chart.jpg")
    (tmp_path / "file").touch()
    with pytest.raises(sk.InputError, match="Cannot write"):
        charts.save(axes(), tmp_path / "file" / "chart.png")
    with pytest.raises(sk.InputError, match="Did you mean 'who'"):
        charts.lines(TABLE, "x", "whoo", ax=axes())


def test_labels_carry_units_once():
    assert charts.parameter_label(sk.Takeover().parameters()["attacker_pool"]) == "Attacker pool (dice)"
    assert charts.measure_label("days", sk.Takeover().measures()["days"]) == "Days"


def test_our_figures_are_the_same_under_a_dark_style_and_a_users_dark_axes_get_light_ink():
    def draw(ax):
        return charts.bars(TABLE, "x", "who", ax=ax, title="Title")

    plain = charts.image(draw)
    with matplotlib.style.context("dark_background"):
        assert charts.image(draw) == charts.image(draw(None)) == plain
        ax = draw(axes())
    assert {text.get_color() for text in ax.texts} == {"white"}
    assert ax.collections[0].get_color().tolist() == [[1, 1, 1, 1]]


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_saving_replaces_only_our_own_unchanged_chart(kind, tmp_path, capsys):
    path = tmp_path / f"chart.{kind}"
    charts.save(axes(), path)
    charts.save(charts.lines(TABLE, "x", ax=axes()), path)
    assert list(tmp_path.iterdir()) == [path]
    if kind != "pdf":
        (matplotlib.image.imread if kind == "png" else ElementTree.parse)(path)
    path.write_bytes(edited := path.read_bytes() + b" ")
    charts.save(axes(), path)
    assert (tmp_path / f"chart.kept-1.{kind}").read_bytes() == edited != path.read_bytes()
    assert f"kept as {tmp_path / 'chart.kept-1'}" in capsys.readouterr().err


def test_a_chance_halfway_to_one_in_a_hundred_is_not_rounded_to_never():
    assert cell_words(0.005, 0.002, 0.012, percent=True) == "<1%"
