"""profcc's own calls, and those of LLVM's runtime."""

import re

import pytest

from harness import CLANGS, CONTINUOUS, KILLED, PROGRAMS

API = "-DWITH_API"
MECHANISMS = [CONTINUOUS, CONTINUOUS + "=relocate", "-fprofile-generate"]
RELEASED_CALLS = """
    reset_counters write_file dump set_filename set_file_object get_filename get_path_prefix
    is_continuous_mode_enabled get_size_for_buffer write_buffer check_compatibility merge_from_buffer get_magic
    get_version begin_counters end_counters begin_bitmap end_bitmap begin_data end_data begin_names end_names
    begin_vnodes end_vnodes initialize initialize_file register_write_file_atexit set_dumped enable_continuous_mode
    disable_continuous_mode set_page_size set_dir_mode get_dir_mode""".split()


@pytest.mark.parametrize("call", ["reset", "own-reset"])
@pytest.mark.parametrize("flags", MECHANISMS)
def test_reset_drops_this_runs_counts_and_keeps_earlier_ones(here, flags, call):
    here.steps(flags, API)
    here.run("./steps count 100")
    here.run("./steps count 5", call, "count 3 fork 1 count 9", call, "count 1 kill end wait kill",
             status=KILLED)
    assert here.count() == 104


def test_reset_drops_value_counts(here):
    here.steps("-fprofile-generate", API, PROGRAMS / "library.c")
    here.run("./steps library 50 reset library 2 kill", status=KILLED)
    assert re.search(r"library_counted,\s+2 \]", here.show("--function=in_library --ic-targets"))


def test_what_was_dumped_outlasts_a_reset(here):
    here.steps(CONTINUOUS, API)
    result = here.run("./steps count 5 dump count 9 reset count 3 kill", status=KILLED)
    assert result.stdout == "dump 0 0\n" and here.count() == 8


def test_a_weak_reference_reaches_the_api(here):
    here.write("main.c", "__attribute__((weak)) void __llvm_profile_reset_counters(void);\n"
               "int main(void) { return !__llvm_profile_reset_counters; }")
    here.cc(CONTINUOUS, "-c main.c")
    here.cc(CONTINUOUS, "main.o")
    assert here.run("./a.out", status=None).returncode == 0


def test_status_calls(here):
    here.steps(CONTINUOUS, API)
    output = here.run("./steps own-status llvm-name", env={"LLVM_PROFILE_FILE": "a%c/b.profraw"}).stdout
    assert output == f"1 0 {here.path}/a/b.profraw\n1 a/b.profraw\n"
    broken = {"LLVM_PROFILE_FILE": "steps/x", "PROFCC_LOG": ""}
    assert here.run("./steps own-status llvm-name dump", env=broken).stdout == "0 -1 none\n0 \ndump -1 -1\n"


@pytest.mark.parametrize("flags, pattern", [(CONTINUOUS, "one.profraw"),
                                            ("-fprofile-instr-generate", "one%c.profraw")])
def test_set_filename_is_ignored_aloud_where_continuous_mode_was_asked_for(here, flags, pattern):
    here.steps(flags, API)
    result = here.run("./steps count 2 rename other.profraw count 3 llvm-name kill", status=KILLED,
                      quiet=False, env={"LLVM_PROFILE_FILE": pattern})
    assert result.stdout == "1 one.profraw\n" and "is ignored" in result.stderr
    assert here.files() == [here / "one.profraw"] and here.count() == 5


@pytest.mark.parametrize("flags, name", [
    ("-fprofile-instr-generate", "other.profraw"), ("-fprofile-generate", "other.profraw"),
    (CONTINUOUS, "other%c.profraw"), (CONTINUOUS + "=relocate", "other%c.profraw")])
def test_set_filename_otherwise_moves_this_runs_counts(here, flags, name):
    here.steps(flags, API)
    here.run("./steps count 100")
    old = here.files()
    here.run("./steps count 2 rename", name, "count 3 fork 1 count 1 end wait kill", status=KILLED)
    assert here.count(files=old) == 100 and here.count(files=["other.profraw"]) == 6


def test_one_file_per_test_case(here):
    here.steps("-fprofile-instr-generate", API)
    here.run("./steps rename a.profraw count 2 dump reset rename b.profraw count 3 dump kill", status=KILLED)
    assert [here.count(files=[name]) for name in ("a.profraw", "b.profraw")] == [2, 3]


def test_set_file_object_merges_from_many_processes(here):
    here.steps(CONTINUOUS, API)
    output = here.run("./steps fork 32 count 1 file-object theirs count 100000 kill end wait").stdout
    assert output == "object 0\n" * 32
    assert here.count(files=["theirs"]) == 32 * 100_001 and here.count() == 0


@pytest.mark.parametrize("clang", CLANGS)
def test_buffers_hold_this_runs_counts(here, clang):
    here.use(clang).steps("-fprofile-generate", API)
    here.run("./steps count 100")
    output = here.run("./steps count 4 buffer copy merge-own-buffer").stdout
    assert output == "write_buffer 0\nwrite_buffer 0\nmerge 0\n"
    assert here.count(files=["copy"]) == 4 and here.count() == 108


def test_every_public_function_links_and_the_counters_are_live(here):
    names = [f"__llvm_profile_{name}" for name in RELEASED_CALLS]
    here.write("main.c", "".join(f"long *{name}(void);\n" for name in names) +
               "int __llvm_profile_runtime;\n"
               f"long *(*volatile all[])(void) = {{{', '.join(names)}}};\n"
               "int main(void) { __llvm_profile_initialize_file();\n"
               "  return *__llvm_profile_begin_counters() + 10 * !all[0]; }")
    for flags in CONTINUOUS, CONTINUOUS + "=relocate":
        here.cc(flags, "main.c")
        assert here.run("./a.out", status=None).returncode == 1
