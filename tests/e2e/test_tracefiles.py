"""LCOV files as input."""

import pytest

from harness import GCC, KILLED, TOOLS, need, need_file, read_lcov
from shop import build_shop, run_shop

LINES = "DA:1,3\nDA:2,3\nDA:3,0\nLF:99\nLH:99\nend_of_record\n"
FORMS = {
    "lcov 1": "TN:t\nSF:a.py\nFN:1,f\nFNDA:3,f\nBRDA:2,0,0,3\nBRDA:2,0,1,0\n" + LINES,
    "lcov 2.0": "SF:a.py\nVER:x\nFN:1,3,f\nFNDA:3,f\nBRDA:2,0,g(a, b),3\nBRDA:2,e0,!g(a, b),-\n" + LINES,
    "lcov 2.5": "# words\nKF:a.py\nFNL:0,1,3\nFNA:0,1,f\nFNA:0,2,alias\nBRDA:2,f0,0,3\nBRDA:2,0,1,0\nBRDA:2,U0,2,0\n" + LINES,
    "grcov": "TN:\nSF:a.py\nFN:1,f\nFN:-1,g\nFNDA:3,f\nBRDA:2,0,0,3\nBRDA:2,0,1,-\n" + LINES.replace("1,3", "1,3e0,c2hvcnQ"),
    "from Windows": "\ufeff" + ("SF:a.py \nFN:1,f\nFNDA:3,f\nBRDA:2,0,0,3\nBRDA:2,0,1,0\n" + LINES).replace("\n", "\r\n"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_is_read(here, form):
    here.write("a.py", "def f():\n    if x:\n        y\n")
    source = here.sources(here.write("in.info", FORMS[form]))["a.py"]
    assert (source.lines, source.branches, sum(source.functions.values())) == ({1: 3, 2: 3, 3: 0}, {2: [3, 0]}, 3)


@pytest.mark.parametrize("producer", ["llvm-cov", "lcov", "gcovr"])
def test_what_the_real_tools_write_is_read(here, producer):
    run_shop(here if producer == "llvm-cov" else here.use(GCC))
    ours = here.sources()["lib/price.c"]
    if producer == "llvm-cov":
        here.write("in.info", here.llvm_cov("export", "shop", "--format=lcov"))
    elif producer == "lcov":
        here.run(need("lcov"), "-q -c -d . --rc lcov_branch_coverage=1 -o in.info", quiet=False)
    else:
        here.run(need_file(TOOLS / "conda/bin/gcovr"), "--lcov in.info", quiet=False)
    read = here.sources("in.info")["lib/price.c"]
    assert (read.lines, read.branches, read.functions) == (ours.lines, ours.branches, ours.functions)


def test_shards_add_up_without_binaries_and_beside_profiles(here):
    build_shop(here)
    for amount in "5", "200":
        here.data("run --clean ./shop", amount, status=KILLED)
        here.data(f"report --root . --lcov {amount}.info")
    assert here.sources()["lib/price.c"].functions["price"] == 1
    assert here.sources(". 5.info")["lib/price.c"].branches[3] == [1, 1]
    (here / "shop").unlink()
    both = here.sources("5.info 200.info")["lib/price.c"]
    assert (both.functions["price"], both.branches[3], both.lines[4], both.lines[9]) == (2, [1, 1], 1, 1)


def test_a_truncated_file_is_skipped_data(here):
    here.write("a.py", "a\nb\nc\n")
    here.write("whole.info", FORMS["lcov 1"])
    here.write("cut.info", FORMS["lcov 1"] + FORMS["lcov 1"][:-14])
    result = here.data("report whole.info cut.info --lcov - --fail-under 1", status=2, quiet=False)
    assert "cut.info" in result.stderr and "cut short" in result.stderr
    assert read_lcov(result.stdout)[str(here / "a.py")].lines[1] == 3
    here.data("report whole.info cut.info --fail-under 1 --allow-skipped", quiet=False)
