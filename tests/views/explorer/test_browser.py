import http.client
import shutil
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import nbformat
import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from simkit.cli import main
from tests.scratch import PATIENCE, free_port, jupyterlab, running
from tests.views.explorer.games import MISSPELT, ON_A_D12, VAULT

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@pytest.fixture
def page():
    if not CHROMIUM:
        pytest.skip("no Chromium on the PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page(viewport={"width": 1024, "height": 768})
        page.set_default_timeout(1000 * PATIENCE)
        expect.set_options(timeout=1000 * PATIENCE)
        yield page


@contextmanager
def exploring(folder, *words):
    command = "simkit", "explore", *words, "--no-browser", "--port", str(free_port())
    with running(folder, "?token=", *command) as (server, printed):
        yield server, next(word for word in printed.split() if "?token=" in word)


def control(page, name):
    return page.locator(".simkit-control", has=page.locator(f'code:text-is("{name}")'))


def type_in(page, name, text):
    box = control(page, name).get_by_role("textbox")
    box.fill(text)
    box.press("Enter")


def test_a_page_of_ones_own_game_follows_its_controls_and_its_file(page, tmp_path):
    (file := tmp_path / "vault.py").write_text(VAULT)
    words, picture = page.locator(".simkit-words"), page.locator(".simkit-picture")
    with exploring(tmp_path, "vault.py", "lock=3") as (server, address):
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.goto(address)
        expect(words).to_contain_text("66.7%")
        control(page, "lock").get_by_role("slider").press("ArrowRight")
        expect(words).to_contain_text("50.0%")
        expect(control(page, "lock").get_by_role("textbox")).to_have_value("4")

        type_in(page, "lock", "9")
        expect(words).to_contain_text("out of range")
        expect(picture).to_be_hidden()
        type_in(page, "lock", "6")
        expect(words).to_contain_text("16.7%")
        page.get_by_label("Copy as").select_option("a command")
        page.get_by_role("button", name="Copy", exact=True).click()
        page.get_by_text("Copied").wait_for()
        assert page.evaluate("navigator.clipboard.readText()") == "simkit run vault.py:Vault lock=6"

        file.write_text(MISSPELT)
        expect(words).to_contain_text("lokc")
        expect(picture).to_be_hidden()
        file.write_text(ON_A_D12)
        expect(words).to_contain_text("58.3%")

        file.write_text("if")
        page.reload()
        expect(page.get_by_role("alert").filter(has_text="vault.py")).to_contain_text("SyntaxError")
        file.write_text(VAULT)
        expect(words).to_contain_text("66.7%")
        kernels = psutil.Process(server.pid).children()
    assert server.returncode == 0 and kernels and not psutil.wait_procs(kernels, PATIENCE)[1]
    assert (tmp_path / ".log").read_text().count("\n") == 2


def test_a_wars_chart_stays_in_view_and_its_controls_follow_the_map(page, tmp_path):
    with exploring(tmp_path, "war", "rounds=9", "--trials", "200") as (_, address):
        page.goto(address)
        expect(control(page, "factions.Bandits.strength")).to_be_in_viewport(ratio=1)
        type_in(page, "map", "hex")
        expect(control(page, "factions.Highlanders.strength")).to_contain_text("Strength of Highlanders")
        expect(control(page, "factions.Bandits.strength")).to_have_count(0)
        page.get_by_text("Nodes: resources").click()
        page.locator(".simkit-control", has_text=".resources").last.scroll_into_view_if_needed()
        expect(page.locator(".simkit-picture")).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") <= 1024

        page.get_by_placeholder("Search all").fill("routed")
        control(page, "routed").get_by_role("combobox").select_option("scattered")
        expect(page.locator(".simkit-notes")).to_contain_text("routed=scattered")


def test_the_server_is_on_loopback_and_answers_only_to_its_whole_address(tmp_path):
    (tmp_path / "voila.json").write_text('{"Voila": {"ip": "127.0.0.2", "token": ""}}')
    with exploring(tmp_path, "pool") as (server, address):
        url, process = urlsplit(address), psutil.Process(server.pid)

        def status(path, **headers):
            with closing(http.client.HTTPConnection(url.netloc, timeout=PATIENCE)) as connection:
                connection.request("GET", path, headers=headers)
                return connection.getresponse().status

        assert [each.laddr for each in process.net_connections() if each.status == "LISTEN"] == [
            ("127.0.0.1", url.port)
        ]
        channels = f"{url.path}api/kernels/0-0-0-0-0/channels"
        assert status("/") == 404
        assert status(url.path) == status(f"{url.path}?token=wrong") == 302  # to the login form
        assert status(channels) == 403
        assert status(f"{url.path}?{url.query}", Host="elsewhere.invalid") == 403
        assert status(f"{url.path}voila/files/explorer.ipynb?{url.query}") in (403, 404)
        assert not process.children()


@pytest.mark.parametrize(("words", "cause"), [(["takover"], "'takeover'"), (["takeover", "lv=0"], "out of range")])
def test_bad_input_is_refused_before_anything_is_served(words, cause, capsys):
    assert main(["explore", *words]) == 2 and cause in capsys.readouterr().err


def test_in_jupyterlab_the_sliders_follow_the_models_cell(page, tmp_path):
    cells = [nbformat.v4.new_code_cell(code) for code in (VAULT, "vault = Vault()", "sk.explore(vault)")]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "sliders.ipynb")
    with jupyterlab(tmp_path) as (port, token):
        page.set_viewport_size({"width": 1024, "height": 1400})  # a cell out of view is not drawn
        page.goto(f"http://127.0.0.1:{port}/doc/tree/sliders.ipynb?token={token}")
        page.get_by_text("| Idle").wait_for()
        editors, words = page.locator(".jp-CodeCell .cm-content"), page.locator(".simkit-words")

        def run_cell(place):
            editors.nth(place).click()
            page.keyboard.press("Control+Enter")

        for place in range(3):
            run_cell(place)
        expect(words).to_contain_text("50.0%")
        type_in(page, "lock", "6")
        expect(words).to_contain_text("16.7%")
        editors.first.fill(ON_A_D12)
        run_cell(0)
        expect(words).to_contain_text("58.3%")
        run_cell(2)  # `vault` is still of the old class
        expect(words).to_contain_text("75.0%")
        page.screenshot(path=tmp_path / "sliders.png")
