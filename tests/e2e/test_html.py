"""The web pages, in a real browser and from files."""

import pytest

from browser import Browser
from harness import CONTINUOUS, KILLED, need
from shop import ODD, build_shop, run_shop


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    started = Browser(need("chromium"), tmp_path_factory.mktemp("chromium"))
    yield started
    started.close()


@pytest.fixture
def browser(chromium):
    chromium.events.clear()
    yield chromium
    assert chromium.seen("Runtime.exceptionThrown") == chromium.seen("Network.loadingFailed") == []
    assert all(sent["request"]["url"].startswith(("file:", "data:")) for sent in chromium.seen("Network.requestWillBeSent"))


def show(here, browser, *arguments, source=None):
    here.data("report --html pages", *arguments)
    browser.open(here / "pages/index.html")
    if source:
        browser.load(lambda: browser.click(".tree a", source))


def test_the_tree_folds_sorts_and_filters(here, browser):
    run_shop(here, price=ODD)
    show(here, browser)
    names = ["lib/", ODD[4:], "main.c"]
    assert browser.texts("tbody th") == names
    browser.click("thead button", "Lines")
    assert browser.texts("tbody th") == names
    browser.click("thead button", "Lines")
    assert browser.texts("tbody th") == ["main.c", *names[:2]]
    browser.click("tbody button", "lib/")
    assert browser.texts("tbody th") == ["main.c", "lib/"]
    browser.type("/<B>")
    assert browser.texts("tbody th") == names[:2]


def test_a_source_has_counts_signs_keys_and_links(here, browser):
    run_shop(here)
    show(here, browser, source="price.c")
    assert browser.texts("#L3 td")[0::2] == ["3", "if (amount > 100)"] and browser.texts("#L5 summary") == ["1/2"]
    signs = [browser.evaluate(f"[...document.querySelectorAll('#L{line} > *')].flatMap(cell => ['::before', '::after']"
                              ".map(part => getComputedStyle(cell, part).content)).join()") for line in (3, 5, 6)]
    assert len(set(signs)) == 3
    for key, line in ("n", 6), ("n", 13), ("p", 6):
        browser.type(key)
        assert browser.evaluate("document.querySelector(':target').id") == f"L{line}"
    browser.click("#L9 a")
    assert browser.evaluate("location.hash") == "#L9"
    colours = set()
    for _ in range(2):
        browser.click("#theme")
        colours.add(browser.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(colours) == 2


def test_the_place_of_death_leads_to_its_line(here, browser):
    run_shop(here)
    show(here, browser)
    assert browser.texts(".death summary") == ["† 1 run ended by SIGKILL in main at main.c:8"]
    browser.load(lambda: browser.click(".death summary a"))
    assert browser.texts(":target .died") == ["† died here (SIGKILL)"]


def test_source_stays_text_and_the_part_that_never_ran_is_marked(here, browser):
    text = 'int main(int n, char **v) { return n > 5 && v[1] ? *"</td><script>broken(</script>" : 0; }'
    here.cc(CONTINUOUS, "-fcoverage-mcdc", here.write("a.c", text + "\n"))
    here.run("./a.out")
    show(here, browser, source="a.c")
    assert browser.texts("#L1 td")[2] == text and browser.texts("#L1 summary")[1] == "MC/DC 0/2"
    assert browser.texts("mark") == ["v[1]", '*"</td><script>broken(</script>"']


def test_the_diff_view_has_the_changed_lines(here, browser):
    run_shop(here)
    here.write("d", "--- a/lib/price.c\n+++ b/lib/price.c\n@@ -5,0 +6 @@\n+        amount = 0;\n")
    show(here, browser, "--diff d", source="price.c")
    assert browser.texts(".changed th") == ["6"] and browser.texts("tbody th") == [str(line) for line in range(3, 10)]
    browser.click("#whole")
    assert len(browser.texts("tbody th")) == 15


def test_a_line_lists_its_named_runs(here, browser):
    build_shop(here)
    names = [f"</script>{amount}" for amount in range(96, 106)]
    for name in names:
        here.data("run --name", name, "./shop", name[9:], status=KILLED)
    show(here, browser, source="price.c")
    browser.click("#L4 [data-set] summary")
    assert browser.texts("#L4 [data-set] div") == names[5:]


def test_a_large_tree_starts_closed_and_a_new_report_replaces_the_old(here, browser):
    paths = [here.write(f"src/{index % 20}/{index}.py", "pass\n") for index in range(400)]
    here.write("in.info", "".join(f"SF:{path}\nDA:1,1\nend_of_record\n" for path in paths))
    show(here, browser, "in.info")
    assert len(browser.texts("tbody th")) == 20
    browser.type("/399")
    assert browser.texts("tbody th") == ["19/", "399.py"]
    here.data("report --html pages in.info --include 399.py")
    assert len(here.files("*.html")) == 2
