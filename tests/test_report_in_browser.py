import shutil
from dataclasses import replace

import numpy as np
import pytest
from compilers import installed
from programs import AWKWARD_NAMES
from reports import law, rows, with_names
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from gpc.codegen.names import printable
from gpc.report.page import render_page

ARGUMENTS = [
    "--headless",
    "--no-sandbox",  # it cannot start as root otherwise, as in most containers
    "--disable-dev-shm-usage",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
SHOWN = "article:not([hidden])"
BLANKS = str.maketrans("MLh", "   ")


@pytest.fixture(scope="module")
def browser():
    """Given both paths, Selenium looks for no browser to download."""
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which(installed("chromium"))
    for argument in ARGUMENTS:
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(
        options, webdriver.ChromeService(shutil.which(installed("chromedriver")))
    ) as driver:
        yield driver


@pytest.fixture
def show(browser, tmp_path):
    """A script's error, or an attempt to load anything, would be in the log."""

    def open_report(model, data=None, width=1300):
        path = tmp_path / "report.html"
        path.write_text(render_page(model, data, ["<i>.json"]), encoding="utf-8")
        screen = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        browser.get(path.as_uri())

    yield open_report
    assert browser.get_log("browser") == []


def find(browser, selector):
    return browser.find_elements("css selector", selector)


def texts(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)"
    return browser.execute_script(script, selector)


def assert_picked(browser, place):
    member = law().front[place]
    assert [each.is_displayed() for each in find(browser, "article")] == [each == place for each in range(3)]
    assert texts(browser, f"{SHOWN} pre") == [member.to_c().source, member.to_c().header, member.to_python()]
    for selector in ('circle[aria-checked="true"]', 'tr[aria-current="true"]'):
        assert [each.get_attribute("data-pick") for each in find(browser, selector)] == [str(place)]


def test_the_page_opens_on_the_chosen_model_typeset(browser, show):
    show(law(), rows())
    assert_picked(browser, 1)
    above, below = (part.rect for part in find(browser, f"{SHOWN} mfrac > *"))
    assert above["y"] + above["height"] <= below["y"]


def test_the_mouse_picks_a_model(browser, show):
    show(law(), rows())
    ActionChains(browser, duration=0).move_to_element_with_offset(
        find(browser, "circle")[2], -9, -9
    ).click().perform()
    assert_picked(browser, 2)
    find(browser, "tbody tr")[0].click()
    assert_picked(browser, 0)


def test_the_keyboard_picks_a_model(browser, show):
    show(law())
    for keys, place in [
        (Keys.TAB + Keys.RIGHT, 2),
        (Keys.RIGHT, 2),
        (Keys.HOME, 0),
        (Keys.TAB + Keys.DOWN, 1),
    ]:
        ActionChains(browser).send_keys(keys).perform()
        assert_picked(browser, place)


def test_an_exact_model_is_drawn_on_the_diagonal(browser, show):
    show(law(), rows())
    points, diagonal = (
        np.array(find(browser, f"{SHOWN} {role}")[0].get_attribute("d").translate(BLANKS).split(), float)
        for role in (".rows", ".guide")
    )
    x, y, _ = points.reshape(60, 3).T
    np.testing.assert_allclose(y, np.interp(x, *diagonal.reshape(2, 2).T), atol=1.5)
    assert np.corrcoef(y, rows().y)[0, 1] < -0.999


def test_code_is_copied(browser, show):
    show(law())
    (button := find(browser, f"{SHOWN} button")[-1]).click()
    WebDriverWait(browser, 10, 0.02).until(lambda _: button.text == "Copied")
    browser.execute_script("document.body.appendChild(document.createElement('textarea')).focus()")
    ActionChains(browser).key_down(Keys.CONTROL).send_keys("v").key_up(Keys.CONTROL).perform()
    assert find(browser, "textarea")[0].get_property("value") == law().to_python()


def test_names_stay_text(browser, show):
    target = "\"'></title></style><img src=x>"
    model = with_names(["</script>", "<!--", target + "&lt;", *AWKWARD_NAMES[:-5], "$x$", "[red]"], target)
    show(model, replace(rows(inputs=model.inputs), target=target))
    assert browser.title == f"A formula for {target}"
    assert (len(find(browser, "script")), find(browser, "img, i")) == (1, [])
    assert {target, "</script>", "<!--", "$x$", printable("\0")} <= set(texts(browser, f"{SHOWN} mi"))
    assert texts(browser, f"{SHOWN} pre")[-1] == model.to_python()
    find(browser, "tbody tr")[0].click()
    assert texts(browser, f"{SHOWN} .titles text")[-2:] == ["</script>", target]


@pytest.mark.parametrize("width", [340, 1000])
def test_nothing_is_wider_than_the_window(browser, show, width):
    model = with_names(["long" * 60, *"abcdefghijklmnopqrstuvwx"], "target" * 30)
    show(model, rows(inputs=model.inputs), width)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
