"""The web pages, in a real browser and from files."""

import re

import pytest

from browser import Browser
from harness import CONTINUOUS, KILLED, need
from shop import ODD, PRICE, build_shop, run_shop


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    started = Browser(need("chromium"), tmp_path_factory.mktemp("chromium"))
    yield started
    started.close()


@pytest.fixture
def browser(chromium):
    with chromium.tab():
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
    assert browser.texts("#L3 > span, #L3 > code") == ["3", "if (amount > 100)"] and browser.texts("#L5 summary") == ["1/2"]
    assert browser.texts("#L3 > code .k") == ["if"] and browser.texts("#L3 > code .l") == ["100"]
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
    assert browser.texts("#L1 > code") == [text]
    assert browser.texts("mark") == ["v[1]", '*"</td><script>broken(</script>"']


def test_the_diff_view_has_the_changed_lines(here, browser):
    run_shop(here)
    here.write("d", "--- a/lib/price.c\n+++ b/lib/price.c\n@@ -5,0 +6 @@\n+        amount = 0;\n")
    show(here, browser, "--diff d", source="price.c")
    assert browser.texts(".changed > a") == ["6"] and browser.texts(".source a") == [str(line) for line in range(3, 10)]
    browser.click("#whole")
    assert len(browser.texts(".source a")) == 15
    browser.load(lambda: browser.click("h1 a"))
    browser.back()
    assert len(browser.texts(".source a")) == (15 if browser.evaluate("document.getElementById('whole').checked") else 7)


def test_a_line_lists_its_named_runs(here, browser):
    build_shop(here)
    names = [f"</script>{amount}" for amount in range(96, 106)]
    for name in names:
        here.data("run --name", name, "./shop", name[9:], status=KILLED)
    show(here, browser, source="price.c")
    browser.click("#L4 [data-set] summary")
    assert browser.texts("#L4 [data-set] p") == names[5:]


def test_a_large_tree_starts_closed_and_a_new_report_replaces_the_old(here, browser):
    paths = [here.write(f"src/{index % 20}/{index}.py", "pass\n") for index in range(400)]
    here.write("in.info", "".join(f"SF:{path}\nDA:1,1\nend_of_record\n" for path in paths))
    show(here, browser, "in.info")
    assert len(browser.texts("tbody th")) == 20
    browser.type("/399")
    assert browser.texts("tbody th") == ["19/", "399.py"]
    here.data("report --html pages in.info --include 399.py")
    assert len(here.files("*.html")) == 2


def write_files(here, missed):
    """Each name has so many missed lines, each after one that ran."""
    for name, count in missed.items():
        here.write(name, "ran();\n\nmissed();\n" * count)
    here.write("in.info", "".join(f"SF:{name}\n" + "".join(f"DA:{3 * n + 1},1\nDA:{3 * n + 3},0\n" for n in range(count))
                                  + "end_of_record\n" for name, count in missed.items()))


def test_the_worst_files_are_one_list_and_the_view_survives_a_visit(here, browser):
    write_files(here, {"a/one.c": 1, "a/three.c": 3, "b/two.c": 2, "b/other.py": 4})
    show(here, browser, "in.info")
    browser.click("#flat")
    assert browser.texts("tbody th") == ["other.py", "three.c", "two.c", "one.c"]
    browser.type("/.c")
    browser.load(lambda: browser.click(".tree a", "two.c"))
    browser.back()
    assert browser.texts("tbody th") == ["three.c", "two.c", "one.c"]
    browser.load(lambda: browser.call("Page.reload"))
    assert browser.texts("tbody th") == ["three.c", "two.c", "one.c"]


def test_a_page_keeps_its_name_when_a_source_is_added(here):
    names = []
    for files in {"src/a.c": 1}, {"src/a.c": 1, "lib/b.c": 1}:
        write_files(here, files)
        here.data("report in.info --html pages")
        names.append([path.name for path in here.files("a.c-*.html")])
    assert names[0] == names[1] != []


def test_the_keys_visit_each_missed_change(here, browser):
    write_files(here, {"a.c": 400})
    here.write("d", "--- a/a.c\n+++ b/a.c\n" + "".join(f"@@ -{line} +{line} @@\n-x\n+missed();\n" for line in (3, 6, 1200)))
    show(here, browser, "in.info --diff d", source="a.c")
    for key, line in zip("nnnnpp", (3, 6, 1200, 3, 1200, 6)):
        browser.type(key)
        assert browser.evaluate("document.querySelector(':target').id") == f"L{line}"


def test_a_long_source_is_laid_out_in_parts_and_any_line_can_be_reached(here, browser):
    write_files(here, {"a.c": 17_000})
    here.data("report in.info --html pages")
    page, = here.files("a.c-*.html")
    assert re.sub("(?s)<noscript>.*?</noscript>", "", page.read_text()).count("<div id=") == 2000
    browser.load(lambda: browser.call("Page.navigate", url=f"{page.as_uri()}#L49998"))
    in_view = ("(box => box?.top >= 0 && box.bottom <= innerHeight)"
               "(document.querySelector('#L{}:target')?.getBoundingClientRect())")
    browser.wait(in_view.format(49998))
    browser.type("n")
    browser.wait(in_view.format(50001))


def test_copied_lines_are_only_code(here, browser):
    run_shop(here)
    show(here, browser, source="price.c")
    copied = browser.evaluate(
        "getSelection().setBaseAndExtent(document.getElementById('L3'), 0, document.getElementById('L14'), 0),"
        "getSelection().toString()")
    assert copied.rstrip() == "\n".join(PRICE.splitlines()[2:13])


@pytest.mark.parametrize("width", [768, 375])
def test_a_narrow_window_has_room_for_names_and_code(here, browser, width):
    run_shop(here)
    browser.call("Emulation.setDeviceMetricsOverride", width=width, height=700, deviceScaleFactor=1, mobile=False)
    for source, selector in (None, "tbody th"), ("price.c", "#L3 > code"):
        show(here, browser, source=source)
        assert browser.evaluate("document.documentElement.scrollWidth") <= width
        assert browser.evaluate(f"document.querySelector('{selector}').offsetWidth") > 110


def test_each_condition_has_its_own_mark(here, browser):
    here.cc(CONTINUOUS, "-fcoverage-mcdc", here.write("a.c", "int f(int a, int b, int c) {\n    return a && b && c;\n}\n"
                                                      "int main(void) { f(1, 1, 1); return f(1, 1, 0); }\n"))
    here.run("./a.out")
    show(here, browser, source="a.c")
    browser.click("#L2 summary")
    assert browser.texts("#L2 details p") == [
        "a: true 2, false 0, not shown to decide It needs a test in which a is false.",
        "b: true 2, false 0, not shown to decide It needs a test in which a is true, b is false.",
        "c: true 1, false 1, shown to decide"]


def test_many_deaths_are_folded(here, browser):
    here.cc(CONTINUOUS, here.write("a.c", "#include <stdlib.h>\nint main(int n, char **w) {\n" + "".join(
        f"    if (n == {count}) abort();\n" for count in range(1, 9)) + "}\n"))
    for count in range(8):
        here.data("run ./a.out", ["x"] * count, status=-6)
    show(here, browser)
    assert len(browser.texts(".death > summary")) == 3 and browser.texts(".ends > summary") == [
        "5 more places where runs ended early"]
