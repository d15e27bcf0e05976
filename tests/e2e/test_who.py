"""Which named run ran a line, and the status of each module."""

import pytest

from harness import BOTH, KILLED
from shop import build_shop


@pytest.mark.parametrize("compiler", BOTH)
def test_who_lists_the_runs_of_a_line(here, compiler):
    build_shop(here.use(compiler))
    for name, amounts in ("small", "1 2"), ("a/../b <large>", "200"), ("both", "1 200"), ("small", "3"):
        here.data("run --name", [name], "./shop", amounts, status=KILLED)
    assert here.data("who --line lib/price.c:4").stdout == "a/../b <large>\nboth\n"
    assert here.data_json("who --line price.c:9")["runs"] == [{"name": "both", "count": 1}, {"name": "small", "count": 3}]
    assert here.data("who --line lib/price.c:6").stdout == "No named run has run lib/price.c:6.\n"
    assert here.reported()["price"] == 6
    assert "no file other.c" in here.data_refused("who --line other.c:1")
    assert "FILE:LINE" in here.data_refused("who --line lib/price.c")
    here.data("clean")
    assert "no named run" in here.data_refused("who --line lib/price.c:4")


@pytest.mark.parametrize("compiler", BOTH)
def test_status_has_one_row_for_a_module(here, compiler):
    build_shop(here.use(compiler))
    for _ in range(3):
        here.run("./shop 1", status=KILLED, env={"LLVM_PROFILE_FILE": "%p.profraw"})
    _, row = here.data("status").stdout.splitlines()
    assert row.split()[:4] == ["dead", "3", "3", "2/3"]
    assert len(here.data("status --detail").stdout.splitlines()) == 1 + len(here.data_json("status")["profiles"])
