"""The review page, in a real browser."""

import csv
import shutil

import pytest
from processes import PATIENCE
from reviews import suggestion, under_term

import lear_fast as lf
from lear_fast.io.labels import Pair, read_decisions, read_examples, read_pairs
from lear_fast.placement.report import Accuracy
from lear_fast.review import export
from lear_fast.review.entries import Entry, Group, Results
from lear_fast.review.updates import additions

MARKUP = """</script><!--<b class='mine'>"bold" & {{ 7 * 7 }}</b>"""
FORMULA = '=SUM(1,2)&"x"'
TREE = lf.Taxonomy(
    [
        lf.Concept("1", "Drinks"),
        lf.Concept("2 ", "Café au lait", "1", ["latte"], "Coffee with milk"),
        lf.Concept("+3'" + MARKUP, MARKUP, "1", [MARKUP + "s"], MARKUP),
        lf.Concept("4", "Cakes"),
        lf.Concept("4.0", "Coffee cakes", "4"),
    ]
)
DRINKS, COFFEE, ODD, CAKES, COFFEE_CAKES = TREE
CURVE = ((0.9, 0.1, 1.0), (0.75, 0.4, 0.9), (0.1, 1.0, 0.6))
ACCURACY = Accuracy(1200, "learned", 0.6, 0.8, 0.9, {"cosine": 0.2}, 0.75, 0.4, CURVE)
ENTER, DOWN, ESCAPE = "\ue007", "\ue015", "\ue00c"


def found(id, probability, **fields):
    return suggestion(TREE, id, probability, **fields)


ENTRIES = [
    Entry("tea", [found(DRINKS, 0.9, evidence=(COFFEE,)), found(COFFEE, 0.05)], 2, cells=("R1",)),
    Entry(MARKUP, [found(ODD, 0.5, evidence=(ODD,))], 3, "", MARKUP, (), (MARKUP,), (ODD,)),
    Entry("#10 qqq", [], 4, cells=("",)),
    Entry(FORMULA, [found(ODD, 0.2), found(CAKES, 0.1)], 5, cells=("",)),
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


class Page:
    def __init__(self, browser, folder):
        self.browser, self.folder = browser, folder

    def open(self, entries=ENTRIES, task="place", **fields):
        columns = [MARKUP] if entries[0].cells else []
        fields = {"groups": [Group("All", entries, ACCURACY)], "columns": columns} | fields
        export.save(Results(task, TREE, entries, "Some terms.", **fields), self.folder / "a.html")
        self.browser.get((self.folder / "a.html").as_uri())

    def select(self, selector):
        return self.browser.find_elements("css selector", selector)

    def click(self, selector):
        self.select(selector)[0].click()

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return [" ".join(text.split()) for text in self.browser.execute_script(script, selector)]

    def press(self, keys):
        from selenium.webdriver import ActionChains

        ActionChains(self.browser).send_keys(keys).perform()

    def outcomes(self):
        """Return what each decided term in the list shows."""
        parts = (self.texts(f".row:not(.open) .{part}") for part in ("term", "outcome"))
        return dict(zip(*parts, strict=True))

    def download(self):
        from selenium.webdriver.support.wait import WebDriverWait

        where = {"behavior": "allow", "downloadPath": str(self.folder)}
        self.browser.execute_cdp_cmd("Browser.setDownloadBehavior", where)
        self.click("#download")
        path = self.folder / "decisions.csv"
        wait = WebDriverWait(self.browser, PATIENCE, 0.05)
        wait.until(lambda _: path.exists() and path.stat().st_size)
        return path


@pytest.fixture
def page(browser, tmp_path):
    yield Page(browser, tmp_path)
    browser.execute_script("localStorage.clear()")
    assert browser.get_log("browser") == []


def test_the_least_sure_come_first_and_users_text_stays_text(page, browser):
    page.open()
    assert page.texts(".row .term") == ["#10 qqq", FORMULA, MARKUP, "tea"]
    page.press("jj")
    assert page.texts("#term > *") == [
        MARKUP,
        MARKUP,
        "row 3",
        f"Already in the taxonomy: Drinks \u203a {MARKUP}",
    ]
    assert page.texts("#suggestions :is(.name, .id, .path, .definition, .synonyms, .evidence)") == [
        *(MARKUP, ODD, "Drinks", MARKUP),
        *(f"Also called: {MARKUP}s", f"Evidence: {MARKUP}"),
    ]
    page.press("j/bold")
    assert page.texts(".facts > span") == ["row 2", f"{MARKUP} R1"]
    assert page.texts("#found .name") == [MARKUP, MARKUP]
    assert not page.select(".mine, [src], [href]") and len(page.select("script")) == 2
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_the_filter_takes_words_in_any_case_and_order(page):
    page.open()
    for typed, terms in [("CAFE drinks", ["tea"]), ("sum(", [FORMULA]), ("none", [])]:
        page.press(f"{ESCAPE}f{typed}")
        assert page.texts(".row .term") == terms
        assert page.texts("#count") == [f"{len(terms)} of 4 shown"]
    page.press(f"{ESCAPE}10cj")
    assert page.texts("#decided") == ["0 of 4 decided"] and page.select("#empty")[0].is_displayed()


@pytest.mark.parametrize(
    ("query", "labels"),
    [("cakes", ["Cakes", "Coffee cakes"]), ("LATTE", ["Café au lait"]), ("4.0", ["Coffee cakes"])],
)
def test_search_finds_labels_synonyms_and_ids(page, query, labels):
    page.open()
    page.press(f"/{query}")
    assert page.texts("#found .name") == labels
    page.press(f"{ESCAPE}/drinks cafe")
    assert page.texts("#found .name") == ["Café au lait"]


def test_decisions_by_keyboard_come_back_as_additions(page):
    page.open()
    page.press(f"/cakes{DOWN}{ENTER}" + f"a1a/latte{ENTER}j" + "0" + "s2")
    assert page.outcomes() == {
        "#10 qqq": "Coffee cakes",
        FORMULA: f"{MARKUP} + Café au lait",
        MARKUP: "left out",
        "tea": "synonym of Café au lait",
    }
    path = page.download()
    header, *rows = csv.reader(path.read_text("utf-8").splitlines())
    assert header[:3] == ["term", "id", "label"]
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)
    added = additions(TREE, ENTRIES, 0, read_decisions(path))
    assert [(concept.label, concept.parents) for concept in added.concepts] == [
        ("#10 qqq", (COFFEE_CAKES,)),
        (FORMULA, (ODD, COFFEE)),
    ]
    assert added.synonyms == {COFFEE: ["tea"]}


def test_the_mouse_chooses_adds_and_clears(page):
    page.open()
    page.click(".row:nth-child(2)")
    page.click(".option:nth-child(2) .add")
    page.click(".option:nth-child(1) .add")
    assert page.outcomes() == {FORMULA: f"Cakes + {MARKUP}"}
    page.click("#clear")
    assert page.outcomes() == {}
    page.click(".option:nth-child(2) .choose")
    page.click(".option .synonym")
    page.click("#none")
    assert list(page.outcomes().values()) == ["Cakes", f"synonym of {MARKUP}", "left out"]


def test_accepting_skips_decided_and_known_terms_and_is_one_step_to_undo(page):
    page.open()
    page.press("j2t0.1")
    assert page.texts("#accept, #estimate") == ["Accept 1", "about 90% right"]
    page.press(f"{ENTER}ucj" + "kku" + f"t0.2{ENTER}")
    assert page.outcomes() == {FORMULA: MARKUP, "tea": "Drinks"}
    page.press("u")
    assert page.outcomes() == {} and not page.select("#undo")[0].is_enabled()


def test_only_undecided_terms_are_shown_on_request(page):
    page.open()
    page.press("o0a1")
    assert page.texts(".row .term") == [FORMULA, MARKUP, "tea"]  # a second parent may follow
    page.press("j")
    assert page.texts(".row .term") == [MARKUP, "tea"]
    page.press("uu")
    assert page.texts(".row .term") == ["#10 qqq", FORMULA, MARKUP, "tea"]


def test_choices_survive_a_reload_and_belong_to_one_page(page, browser):
    page.open()
    page.press("02")
    browser.refresh()
    assert page.outcomes() == {"#10 qqq": "left out", FORMULA: "Cakes"}
    assert page.texts("h2 bdi") == [MARKUP]
    page.open(ENTRIES[::-1][:3])
    assert page.outcomes() == {}


def test_new_terms_as_parents_never_make_a_cycle(page):
    bread = Entry("bread", [found(CAKES, 0.6)], 1, id="4")  # the id of a concept too
    entries = [bread, under_term("rye", 2, bread, 0.9)]
    page.open(entries, jointly=True)
    assert page.texts("#accept") == ["Accept 0"] and "1 more reach" in page.texts("#blocked")[0]
    page.press("t0.5")
    assert page.texts("#accept, #blocked") == ["Accept 2", ""]
    page.press(f"{ESCAPE}j1")
    assert page.texts("#suggestions .path") == ["Its own place: Cakes?"]
    assert page.texts(".waiting .term") == ["rye"] and "1 under a new" in page.texts("#problems")[0]
    page.press(f"k/rye{ENTER}")
    assert "cannot also be above it" in page.texts("#status")[0]
    page.press(f"{ESCAPE}1")
    assert page.texts("#problems") == [""]
    with pytest.warns(UserWarning, match="already in use"):
        first, second = additions(TREE, entries, None, read_decisions(page.download())).concepts
    assert (first.parents, second.parents) == ((CAKES,), (first.id,))


def test_thousands_of_terms_are_drawn_a_few_at_a_time(page, browser):
    page.open([Entry(f"t{row}", [found(DRINKS, row / 2000)], row) for row in range(2000)])
    assert len(page.select(".row")) <= 200
    page.press("\ue010")  # End
    assert page.texts("[aria-selected=true] .term") == ["t1999"]
    shown = """const box = document.getElementById("list").getBoundingClientRect();
        return document.elementFromPoint(box.x + 60, box.y + 9).closest(".row")?.entry.row"""
    browser.execute_async_script(
        """document.getElementById("list").scrollTop = 50000;
        requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"""
    )
    assert browser.execute_script(shown) == 1000
    page.click("#accept")
    assert page.texts("#decided") == ["200 of 2,000 decided"]


def test_the_accuracy_fits_the_terms_on_the_page(page):
    better = Accuracy(300, "learned", 0.2, 0.9, 0.9)
    page.open(groups=[Group("Plain", ENTRIES[:3], ACCURACY), Group("Defined", ENTRIES[3:], better)])
    assert page.texts("#expected, #held-out") == ["53%", "50%"]
    page.press("j1" + "0" + f"t0{ENTER}")
    page.click("#show-accuracy")
    assert "for 1 of the 2 that you decided" in page.select("#observed")[0].text
    right, reached = (line.get_attribute("points").split() for line in page.select("polyline"))
    assert right == ["360.0,0.0", "300.0,16.0", "40.0,64.0"]
    assert reached == ["360.0,144.0", "300.0,96.0", "40.0,0.0"]
    page.open(ENTRIES[:2], groups=[Group("All", ENTRIES[:2], better)])
    assert not page.select("#held-out") and "seem to differ" in page.texts("#accuracy")[0]
    assert page.select("#estimate")[0].is_displayed()
    page.open(estimate=0.05)
    assert page.texts("#expected") == ["5%"] and "too high" in page.texts("header")[0]
    assert not page.select("#estimate")[0].is_displayed()
    page.open(groups=[Group("All", ENTRIES, Accuracy())])
    assert not page.select("svg") and "probabilities are rough" in page.texts("header")[0]


def test_decisions_on_matches_come_back_as_examples(page):
    page.open(task="match")
    page.press("j2j2")
    assert read_examples(page.download(), TREE) == [("tea", COFFEE), (FORMULA, CAKES)]


def test_decisions_on_an_alignment_come_back_as_pairs(page):
    source = lf.Taxonomy([lf.Concept("a", "Menu"), *(lf.Concept(id, id, "a") for id in "bcd")])
    both = [found(DRINKS, 0.5, relation="broader"), found(CAKES, 0.1, relation="exact")]
    entries = [Entry(source[id].label, both, row, id) for row, id in enumerate(source)]
    page.open(entries, "align", source=source, groups=[], examples=[Pair("a", ODD, "exact")])
    assert page.texts("#term > *")[:2] == ["Menu", "b"]
    page.press("r1n2" + "1" + "0")
    assert read_pairs(page.download(), source, TREE) == [
        ("a", ODD, "exact"),
        ("b", DRINKS, "none"),
        ("b", CAKES, "narrower"),
        ("c", DRINKS, "broader"),
        ("d", None, "none"),
    ]


def test_an_audit_shows_the_current_parent_and_takes_no_decisions(page):
    page.open([Entry("Café au lait", [found(ODD, 0.8)], 1, COFFEE, edge=(DRINKS, 0.01))], "audit")
    page.press("1")
    assert page.texts(".current :is(.probability, .name)") == ["0.01", "Drinks"]
    assert not page.select("main button, #download, .selected")
