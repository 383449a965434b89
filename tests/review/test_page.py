"""The review page, in a real browser."""

import csv
import shutil

import pytest
from processes import PATIENCE

import lear_fast as lf
from lear_fast.io.terms import read_labelled
from lear_fast.placement.answers import Suggestion
from lear_fast.placement.report import Accuracy
from lear_fast.review import export
from lear_fast.review.review import Entry, Review

MARKUP = """</script><b class='mine'>"bold" & {{ 7 * 7 }}</b>"""
FORMULA = '=SUM(1,2)&"x"'
TREE = lf.Taxonomy(
    [
        lf.Concept("1", "Drinks"),
        lf.Concept("2", "Café au lait", ("1",)),
        lf.Concept("+3'" + MARKUP, MARKUP, ("1",)),
    ]
)
DRINKS, COFFEE, ODD = TREE
CURVE = ((0.9, 0.1, 1.0), (0.75, 0.4, 0.9), (0.1, 1.0, 0.6))
ACCURACY = Accuracy(1200, "learned", 0.6, 0.8, 0.9, {"cosine": 0.2}, 0.75, 0.4, CURVE)


def found(id, probability, evidence=(), existing=()):
    return Suggestion(id, TREE[id].label, TREE.path(id), probability, evidence, existing)


ENTRIES = [
    Entry("tea", [found(DRINKS, 0.9, (COFFEE,)), found(ODD, 0.05)], 0.9),
    Entry(MARKUP, [found(DRINKS, 0.5, (ODD,), (ODD,))], 0.5, MARKUP),
    Entry("qqq", [], 0.0),
    Entry(FORMULA, [found(ODD, 0.2)], 0.2),
]


@pytest.fixture(scope="module")
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("needs a browser: apt install chromium chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    # It needs no network, and a container has neither a sandbox nor much shared memory for it.
    flags = ["headless", "no-sandbox", "disable-dev-shm-usage", "window-size=1200,1000"]
    for flag in [*flags, "disable-background-networking", "host-resolver-rules=MAP * ~NOTFOUND"]:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page, and gives a function from a selector to its elements."""

    def show(job="place", entries=ENTRIES, accuracy=ACCURACY):
        export.save(Review(job, TREE, entries, accuracy, "4 terms."), tmp_path / "a.html")
        browser.get((tmp_path / "a.html").as_uri())
        return lambda selector: browser.find_elements("css selector", selector)

    yield show
    assert browser.get_log("browser") == []


def texts(elements):
    return [" ".join(element.get_attribute("textContent").split()) for element in elements]


def test_the_least_sure_come_first_with_path_and_evidence_all_as_text(show, browser):
    select = show()
    assert texts(select("h2")) == ["qqq", FORMULA, MARKUP, "tea"]
    assert texts(select("article:last-child .path")) == ["Drinks 1", f"Drinks > {MARKUP} {ODD}"]
    assert texts(select("article:last-child .chance")) == ["0.90", "0.05"]
    assert texts(select(".evidence")) == [MARKUP, "Café au lait"]
    assert texts(select(".flag")) == [
        "No suggestion",
        f"Already in the taxonomy: Drinks > {MARKUP}",
    ]
    assert not select(".mine, [src], [href]") and len(select("script")) == 1
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_the_filter_takes_any_words_in_any_case(show):
    select = show()
    for typed, terms in [("CAFE drinks", ["tea"]), ("sum(", [FORMULA]), ("none", [])]:
        select("#filter")[0].clear()
        select("#filter")[0].send_keys(typed)
        assert texts(h for h in select("h2") if h.is_displayed()) == terms
        assert select("#count")[0].text == f"{len(terms)} of 4 shown"


def test_the_plot_draws_the_curve(show):
    select = show()
    right, reached = (line.get_attribute("points").split() for line in select("svg polyline"))
    assert right == ["360.0,0.0", "300.0,16.0", "40.0,64.0"]
    assert reached == ["360.0,144.0", "300.0,96.0", "40.0,0.0"]
    assert select("svg")[0].size["height"] > 150 and "0.75, 90% were" in select("header")[0].text
    select = show(accuracy=Accuracy())
    assert not select("svg") and "fitted in advance" in select("header")[0].text


def test_decisions_download_as_a_table_with_no_formula(show, browser, tmp_path):
    from selenium.webdriver.support.wait import WebDriverWait

    select, path = show(), tmp_path / "decisions.csv"
    where = {"behavior": "allow", "downloadPath": str(tmp_path)}
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", where)
    for choice in ("article:nth-child(2) input", "article:nth-child(3) .none", "#download"):
        select(choice)[0].click()
    WebDriverWait(browser, PATIENCE, 0.05).until(lambda _: path.exists() and path.stat().st_size)
    rows = list(csv.reader(path.read_text().splitlines()))
    assert rows[1:] == [["'" + FORMULA, "'" + ODD, MARKUP], [MARKUP, "", ""]]
    assert read_labelled(path, unlabelled=True) == [(FORMULA, ODD), (MARKUP, "")]


def test_a_doubt_shows_the_present_parent(show):
    select = show("audit", [Entry("Café au lait", [found(ODD, 0.8)], 0.01, "", (COFFEE, DRINKS))])
    assert texts(select(".present > span")) == ["0.01", "Now under Drinks"]
    assert not select("input[type=radio], button")
