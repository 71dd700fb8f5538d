"""The main path in Firefox, which Playwright can drive only in a build of its own."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

import boundlib as bl
from benchmarks.visitor import PATIENCE, until


@pytest.fixture
def firefox(tmp_path):
    binary, driver = shutil.which("firefox") or shutil.which("firefox-esr"), shutil.which("geckodriver")
    if not (binary and driver):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("put firefox and geckodriver on PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = binary
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(tmp_path))
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        browser.set_window_size(1440, 900)
        yield browser


def shown(browser, selector, text=""):
    """The first element on show that holds the text, once there is one."""

    def find(_):
        found = browser.find_elements(By.CSS_SELECTOR, selector)
        return next((each for each in found if each.is_displayed() and text in each.text.replace("\xa0", " ")), None)

    return WebDriverWait(browser, PATIENCE, 0.1, [StaleElementReferenceException]).until(find)


def test_from_the_first_screen_through_an_upload_to_the_report(firefox, server, tmp_path):
    labels = np.arange(200) % 2
    rows = np.random.default_rng(0).normal(labels[:, None], size=(200, 2)).round(3)
    pd.DataFrame(rows, columns=["a", "b"]).assign(label=labels).to_csv(tmp_path / "parts.csv", index=False)
    verdict = bl.analyze(bl.load(tmp_path / "parts.csv")).verdict()

    firefox.get(server.url)
    shown(firefox, ".bl-home input[name=apart]").send_keys(Keys.HOME)
    shown(firefox, ".bl-answer", "less than 50.0 %")
    shown(firefox, ".bl-way", "Bring your own data").click()
    shown(firefox, ".bl-drop").find_element(By.NAME, "files").send_keys(str(tmp_path / "parts.csv"))
    shown(firefox, ".bl-choices button", "Analyse").click()
    shown(firefox, ".bl-result .bl-answer", verdict.headline)
    shown(firefox, ".bl-header nav a", "Per-source bounds").click()
    shown(firefox, ".bl-size", "200 rows")
    shown(firefox, ".bl-plot .main-svg", "Error")
    shown(firefox, ".bl-download button").click()
    report = tmp_path / "boundlib-report.html"
    until(lambda: report.exists() and report.read_text(encoding="utf-8").rstrip().endswith("</html>"))

    firefox.get(report.as_uri())
    shown(firefox, "body", verdict.headline)
    shown(firefox, ".js-plotly-plot")
