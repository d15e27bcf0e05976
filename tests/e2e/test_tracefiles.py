"""LCOV files as input."""

import pytest

from harness import GCC, KILLED, TOOLS, need, need_file, read_lcov
from shop import build_shop, run_shop

WHOLE = "TN:t\nSF:a.py\nFN:1,f\nFNDA:3,f\nDA:1,3\nDA:2,3\nDA:3,0\nend_of_record\n"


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
    here.write("whole.info", WHOLE)
    here.write("cut.info", WHOLE + WHOLE[:-14])
    result = here.data("report whole.info cut.info --lcov - --fail-under 1", status=2, quiet=False)
    assert "cut.info" in result.stderr and "cut short" in result.stderr
    assert read_lcov(result.stdout)[str(here / "a.py")].lines[1] == 3
    here.data("report whole.info cut.info --fail-under 1 --allow-skipped", quiet=False)
