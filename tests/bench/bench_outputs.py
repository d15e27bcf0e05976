"""The cost of each form of report, beside gcovr and genhtml."""

from importlib import import_module
from pathlib import Path
from statistics import median

from bench_report import gcc_project
from measure import DATA, ROOT, Command, heading, paired, row, run, target

GCOVR = [str(ROOT / "build/tools/conda/bin/gcovr"), "-j2", "--gcov-executable=gcov-12", "--filter=/"]
FORMS: dict[str, tuple[Command, Command]] = {
    "table": ([], []),
    "LCOV": (["--lcov=ours.info"], ["--lcov=theirs.info"]),
    "Cobertura": (["--cobertura=ours.xml"], ["--cobertura=theirs.xml"]),
    "SonarQube": (["--sonar=ours.xml"], ["--sonarqube=theirs.xml"]),
    "Markdown": (["--markdown=ours.md"], []),  # gcovr 8.3 has none, so its table stands in
    "HTML": (["--html=ours"], ["--html-details=theirs/"])}


def outputs() -> None:
    """Wall time for a gcc project of 1,000 files, and its growth at ten times the size."""
    small, large = gcc_project(1000), gcc_project(10_000)
    for form, (ours, theirs) in FORMS.items():
        times = paired({"ours": [DATA, "report", small, *ours], "large": [DATA, "report", large, *ours],
                        "gcovr": ["sh", "-c", '"$@" 2> gcovr.log', "sh", *GCOVR, small, *theirs]}, 1)
        target(f"{form}, {times['ours']:.2f} s, to gcovr's {times['gcovr']:.1f} s", times["ours"] / times["gcovr"], 0.2)
        target(f"{form}, growth", times["large"] / times["ours"], 12)
    run(DATA, "report", small, "--lcov=small.info")
    times = paired({"ours": [DATA, "report", "small.info", "--html=pages"],
                    "genhtml": ["genhtml", "--branch-coverage", "-o", "genhtml", "small.info"]}, 5)
    target(f"HTML from LCOV, {times['ours']:.2f} s, to genhtml's {times['genhtml']:.1f} s", times["ours"] / times["genhtml"], 0.2)


def opening_pages() -> None:
    """Chromium's whole run for the index of a report."""
    commands = {}
    for files in 1, 5000:
        sources = [Path(f"tree/{index % 50}/{index}.c").resolve() for index in range(files)]
        for source in sources:
            source.parent.mkdir(parents=True, exist_ok=True)
            source.write_text("run();\nmissed();\n")
        Path("tree.info").write_text("".join(f"SF:{source}\nDA:1,1\nDA:2,0\nend_of_record\n" for source in sources))
        run(DATA, "report", "tree.info", f"--html=tree{files}")
        commands[str(files)] = ["sh", "-c", '"$@" 2> chromium.log', "sh", "chromium", "--headless", "--no-sandbox",
                                "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=chromium", "--screenshot=index.png",
                                Path(f"tree{files}/index.html").resolve().as_uri()]
    heading("files", *commands)
    row("seconds", *paired(commands, 5).values())


def long_page() -> None:
    """A source of 50,000 lines in Chromium, until a frame has been drawn."""
    lines = 50_000
    Path("long.c").write_text("total += work(count, \"text\"); /* a comment */\n" * lines)
    Path("long.info").write_text("SF:long.c\n" + "".join(f"DA:{n + 1},{n % 7}\n" for n in range(lines)) + "end_of_record\n")
    run(DATA, "report", "long.info", "--html=long")
    page, = Path("long").resolve().rglob("long.c-*.html")
    browser = import_module("browser").Browser("chromium", Path("chromium").resolve())
    drawn = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
    opening, clicking = [], []
    for turn in range(7):
        with browser.tab():
            browser.open(page.parents[1] / "index.html")
            browser.open(page)
            opening.append(browser.evaluate(drawn) / 1e3)
            browser.evaluate(f"var before = performance.now(); document.querySelector('#L{20 + turn} a').click()")
            clicking.append(browser.evaluate(f"{drawn}.then(now => now - before)") / 1e3)
    browser.close()
    target("seconds to open", median(opening), 1)
    target("seconds for a click on a line", median(clicking), 0.1)


BENCHMARKS = [outputs, opening_pages, long_page]
