import os
import secrets
import shutil
import socket
import subprocess
import sys
import time

import nbformat
import pytest

import simkit as sk
from simkit import registry

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
PATIENCE = 60


def test_controls_come_from_the_declaration_and_drive_the_chart():
    explorer = sk.explore(sk.Takeover(lv=77), ["lv", "bank", "months_held", "attacker_spread"])
    assert explorer.controls["lv"].value == 77
    assert [label for label, _ in explorer.controls["bank"].options] == ["literal", "capped", "buffer"]
    before = bytes(explorer.picture.value)
    for name, value in {"lv": 20, "months_held": 4, "attacker_spread": "2"}.items():
        explorer.controls[name].value = value
    assert explorer.model == sk.Takeover(lv=20, months_held=4, attacker_spread=2)
    assert "bank has already won" in explorer.words.value and bytes(explorer.picture.value) != before
    explorer.controls["bank"].value, explorer.across.value = "capped", "months_held"
    assert "falls from 50.0% at months held 0" in explorer.words.value


def test_an_illegal_setting_is_a_message_until_it_is_mended():
    explorer = sk.explore(sk.Claim(pool=3), ["rolls_made", "roster"])
    explorer.controls["rolls_made"].value = 4
    assert "leaves no roll" in explorer.words.value and explorer.picture.layout.visibility == "hidden"
    explorer.controls["rolls_made"].value = 0
    assert explorer.picture.layout.visibility == "visible"
    explorer.controls["roster"].value = "<missing>.csv"
    assert "&lt;missing&gt;.csv" in explorer.words.value
    with pytest.raises(sk.InputError, match="Did you mean 'lv'"):
        sk.explore(sk.Claim(), ["lvl"])


@pytest.mark.parametrize("name", [name for name in registry.models() if name != "Dice"])  # which has no slider
def test_every_model_follows_its_first_slider(name):
    explorer = sk.explore(getattr(sk, name))
    slider = next(control for control in explorer.controls.values() if hasattr(control, "readout"))
    before = explorer.model
    slider.index += 1 if slider.index + 1 < len(slider.options) else -1
    assert explorer.model != before and explorer.picture.layout.visibility == "visible"


@pytest.fixture
def lab(tmp_path):
    """The address of a notebook in a JupyterLab of its own, on loopback."""
    cell = nbformat.v4.new_code_cell("import simkit as sk\nsk.explore(sk.Takeover(lv=20, months_held=3))")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=kernel), tmp_path / "sliders.ipynb")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port, token = free.getsockname()[1], secrets.token_hex()
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(tmp_path / f".{name}") for name in folders} | {"JUPYTER_TOKEN": token}
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    offline = [
        "--ServerApp.port_retries=0",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    log = tmp_path / ".log"
    with (
        log.open("w") as out,
        subprocess.Popen([*command, *offline], cwd=tmp_path, env=environment, stderr=out) as server,
    ):
        try:
            deadline = time.monotonic() + PATIENCE
            while "is running at" not in log.read_text():
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/doc/tree/sliders.ipynb?token={token}"
        finally:
            server.terminate()


@pytest.mark.skipif(not CHROMIUM, reason="no Chromium on the PATH")
def test_in_jupyterlab(lab, tmp_path):
    from playwright.sync_api import expect, sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page(viewport={"width": 1600, "height": 950})
        page.set_default_timeout(1000 * PATIENCE)
        expect.set_options(timeout=1000 * PATIENCE)
        page.goto(lab)
        page.get_by_text("| Idle").wait_for()
        page.locator(".jp-CodeCell .cm-content").first.click()
        page.keyboard.press("Control+Enter")

        output = page.locator(".jp-OutputArea")
        expect(output).to_contain_text("takes the territory 6.")
        picture = output.locator("img")
        expect(picture).to_have_count(1)
        first = picture.get_attribute("src")

        output.locator(".widget-slider", has_text="months_held").locator(".noUi-handle").press("ArrowRight")
        expect(output).to_contain_text("bank has already won")
        expect(picture).not_to_have_attribute("src", first)

        output.locator(".widget-dropdown", has_text="literal").locator("select").select_option("capped")
        expect(output).to_contain_text("bank='capped'")
        expect(output).not_to_contain_text("already won")
        assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)") > 500
        page.screenshot(path=tmp_path / "sliders.png")
