"""CC=profcc under make, CMake, Meson and autotools."""

import shutil
from pathlib import Path

import pytest

from harness import BOTH, CONTINUOUS, GCC, KILLED, PROFCC, beside, need

PROJECT = Path(__file__).resolve().parent / "project"
LAUNCHERS = [f"-DCMAKE_{language}_{step}_LAUNCHER={PROFCC}" for language in ("C", "CXX")
             for step in ("COMPILER", "LINKER")]


def configure(here, system, folder, env, wrapped):
    if system == "make":
        shutil.copytree(here / "source", here / folder)
        here.run(need("make"), "-C", folder, "config.h", env=env)
    elif system.startswith("cmake"):
        here.run(need("cmake"), "-S source -B", folder, LAUNCHERS if wrapped and "launcher" in system else [], env=env)
    elif system == "meson":
        here.run(need("meson"), "setup", folder, "source", env=env)
    else:
        (here / folder).mkdir()
        here.run("../source/configure", cwd=here / folder, env=env)
    return (here / folder / "config.h").read_text()


@pytest.mark.parametrize("compiler", BOTH)
@pytest.mark.parametrize("system", ["make", "cmake", "cmake-launcher", "meson", "autotools"])
def test_same_configuration_and_exact_counts(here, system, compiler):
    shutil.copytree(PROJECT, here / "source")
    if system == "autotools":
        need("libtoolize"), here.run(need("autoreconf"), "-i source", quiet=False)
    real = {"CC": need(compiler), "CXX": beside(compiler, "g++" if compiler == GCC else "clang++")}
    through = real if "launcher" in system else {
        "CC": PROFCC, "CXX": PROFCC.with_name("profc++"), "PROFCC_CC": real["CC"], "PROFCC_CXX": real["CXX"]}
    werror = "-Werror" if system == "make" else ""
    expected = configure(here, system, "plain", real, wrapped=False)

    # A launcher is not there when CMake tries the flags, so only the variable works with it.
    ways = {"variable": ({"PROFCC_CONTINUOUS": "1"}, werror)}
    ways["flag"] = ({}, f"{werror} {CONTINUOUS}") if "launcher" not in system else (
        {}, "--coverage" if compiler == GCC else "-fprofile-instr-generate -fcoverage-mapping")
    for way, (variables, flags) in ways.items():
        env = {**through, **variables, "CFLAGS": flags, "CXXFLAGS": flags}
        assert configure(here, system, way, env, wrapped=True) == expected
        here.run("ninja" if system == "meson" else "make -j2", cwd=here / way, env=env)
        here.data("clean", way)
        here.run("./app", cwd=here / way, status=KILLED)
        counts = here.reported(way)
        assert [counts[name] for name in ("main", "in_static", "in_shared")] == [1, 3, 5], way


def test_a_link_named_like_a_cross_compiler_gives_cmake_its_tools(here):
    shutil.copytree(PROJECT, here / "source")
    here.write("source/CMakeLists.txt", "cmake_minimum_required(VERSION 3.21)\nproject(p C)\nmessage(STATUS ${CMAKE_AR})\n")
    name = Path(need("aarch64-linux-gnu-gcc")).name
    (here / name).symlink_to(PROFCC)
    output = here.run(need("cmake"), "-S source -B out", env={"CC": here / name, "CFLAGS": CONTINUOUS}).stdout
    assert "identification is GNU" in output and "aarch64-linux-gnu-ar" in output
