"""Runs each file of Check tests, so that one command runs everything."""

import pytest

from harness import BUILD, ROOT, need


@pytest.mark.parametrize("case", sorted(path.stem[5:] for path in (ROOT / "tests/unit").glob("test_*.c")))
def test_check_case(here, case):
    need("clang")
    assert "100%" in here.run(BUILD / "tests/unit-tests", env={"CK_RUN_CASE": case}).stdout
