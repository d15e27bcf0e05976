"""The forms that compiler commands take in real builds, for clang and gcc."""

import random
import re

import pytest

from harness import BOTH, CONTINUOUS, GCC, KILLED, NEWEST, PROFCC, need

MAIN = "int raise(int);\nvoid counted(void);\nint main(void) { counted(); counted(); return raise(9); }\n"
PART = "void counted(void) {}\n"


@pytest.fixture(autouse=True, params=BOTH)
def compiler(here, request):
    here.use(request.param).write("main.c", MAIN)
    here.write("part.c", PART)
    return [need(request.param)]


def survives(here, program="./a.out"):
    here.run([program], status=KILLED)
    return here.count() == 2


def test_nested_and_quoted_response_files_with_awkward_paths(here):
    here.write("grüße 日本/it's.c", PART)
    here.write("sub/outer", "@sub/inner 'main.c'\r\n-o \"my app\"")
    here.write("sub/inner", f"{CONTINUOUS} grüße\\ 日本/it\\'s.c")
    here.cc("@sub/outer", env={"PROFCC_CACHE_DIR": "my cäche"})
    assert survives(here, "./my app") and here.reported()["it's.c", 1] == 2


def test_a_response_file_that_is_a_pipe(here):
    here.cc("@/dev/stdin", input=f"{CONTINUOUS} main.c part.c")
    assert survives(here)


def test_a_command_too_long_for_the_system(here):
    here.cc(CONTINUOUS, "-c main.c part.c")
    here.write("empty.a", "!<arch>\n")
    here.write("huge", f"{CONTINUOUS} main.o part.o\n" + f"{'./' * 1500}empty.a\n" * 1000)
    (here / "tmp").mkdir()
    here.cc("@huge", env={"TMPDIR": "tmp"})
    assert survives(here) and list((here / "tmp").iterdir()) == []


def test_response_files_are_split_as_the_compiler_splits_them(here, compiler):
    chance = random.Random(7)
    pieces = ["a", "b", "é", "\\\\", "\\'", '\\"', "\\ ", "'x y'", '"x\ny"', "'\\''", '"\\\\"', "''", "'\"'", "#", "$"]
    for _ in range(10):
        text = "".join("-DA=" + "".join(chance.choices(pieces, k=chance.randrange(6))) + chance.choice([" ", "\n", "\t", "\r\n"])
                       for _ in range(30))
        here.write("theirs", text)
        here.write("ours", "-fno-profile-continuous " + text)
        assert (here.profcc(compiler, "-### -E main.c @ours", quiet=False).stderr
                == here.run(compiler, "-### -E main.c @theirs", quiet=False).stderr), text


WORDS = ["main.c", "main.c", "a.cpp", "a.s", "a.S", "a.h", "a.o", "a.a", "a.i", "a.unknown", "-c", "-S", "-E", "-M",
         "-MM", "-MD", "-MMD", "-fsyntax-only", "-o out", "-o -c", "-MD -MT -S", "-MD -MF -E", "-Xlinker -E", "-I -c",
         "-x c", "-x c-header", "-x assembler", "-xnone", "-x c -", "-shared", "-r a.o", "-lm", "-Wl,-z,now", "-D main.c",
         "-include a.h", "-O2", "-v", "--version", "-dumpmachine", "-print-file-name=x", "-L a.o", "-u -c"]


def test_the_classifier_agrees_with_the_real_driver(here, compiler):
    for name in WORDS[2:10]:
        here.write(name, "")
    chance, compared = random.Random(20261225), 0
    for _ in range(250):
        line = " ".join(chance.choices(WORDS, k=chance.randint(1, 4)))
        theirs = here.run(compiler, "-###", line, quiet=False, status=None)
        if theirs.returncode or "error:" in theirs.stderr or "--version" in line and compiler == [need(GCC)]:
            continue  # with -### gcc shows how it would ask each of its programs for a version
        steps = [step.replace('"', "") for step in theirs.stderr.splitlines() if step.startswith(" ")]
        links = any(re.match(r" \S*(/ld|/collect2) ", step) for step in steps)
        generates = any(re.search(r"cc1(plus)? ", step) and not re.search(r" (-E|-Eonly|-fsyntax-only) ", step)
                        for step in steps)
        ours = here.json(compiler, "--dry-run --json", line)
        assert ours["links"] == links, line
        assert ours["compiles"] or not generates, line
        assert not ours["compiles"] or any("cc1" in step for step in steps) or "a.i" in line, line
        compared += 1
    assert compared > 150


def test_standard_input_and_a_sticky_language(here):
    here.write("part.txt", PART)
    here.cc(CONTINUOUS, "-x c - part.txt", input=MAIN, env={"PROFCC_CACHE_DIR": "empty"})
    assert survives(here)


def test_every_phase_is_silent_and_assembler_input_links(here):
    here.write("b.s", '.section .note.GNU-stack,"",@progbits\n')
    here.write("c.S", '.section .note.GNU-stack,"",@progbits\n')
    for command in ("-E part.c -o part.i", "-c part.i", "-S main.c", "-MM main.c", "-fsyntax-only main.c",
                    "-c b.s", "-c c.S", "main.s part.o b.s c.o"):
        here.cc(CONTINUOUS, command)
    here.cc(CONTINUOUS, "-c main.s")
    assert survives(here)


def test_preprocessing_sees_what_compiling_does(here, compiler):
    flag = "--coverage" if here.compiler == GCC else "-fprofile-instr-generate"
    assert here.cc(CONTINUOUS, "-E -dM part.c").stdout == here.run(compiler, flag, "-E -dM part.c").stdout
    assert here.cc(CONTINUOUS, "-M part.c").stdout == here.run(compiler, "-M part.c").stdout


def test_a_precompiled_header_is_used(here):
    here.write("all.h", "static inline void helper(void) {}\n")
    here.write("part.c", "void counted(void) { helper(); }\n")
    here.cc(CONTINUOUS, "all.h -o all.h.gch")
    options = "-H -Winvalid-pch" if here.compiler == GCC else "-v"
    said = here.cc(CONTINUOUS, options, "-include all.h -c part.c", quiet=False).stderr
    assert "all.h.gch" in said
    here.cc(CONTINUOUS, "main.c part.o")
    assert survives(here)


@pytest.mark.parametrize("partial", ["-r", "-nostdlib -no-pie -Wl,-r", "-nostdlib -no-pie -Wl,--relocatable"])
def test_partial_links_get_no_runtime(here, partial):
    for name in "main", "part":
        here.cc(CONTINUOUS, "-c", f"{name}.c")
        here.cc("-fprofile-generate" if here.compiler == GCC else "-fprofile-instr-generate", partial, f"{name}.o -o {name}.ro")
        assert not re.search(r" [Tt] __pcc_", here.run("nm", f"{name}.ro").stdout)
    here.cc(CONTINUOUS, "main.ro part.ro")
    assert survives(here)


def test_nostdlib_works_with_a_c_library_and_is_refused_without(here, compiler):
    def found(name):
        return here.run(compiler, f"-print-file-name={name}").stdout.strip()

    here.cc(CONTINUOUS, "-shared -fPIC -nostdlib -Wl,-z,defs", found("crtbeginS.o"), "part.c -lc -lgcc",
            found("crtendS.o"), "-o libpart.so")
    here.cc(CONTINUOUS, "main.c ./libpart.so")
    assert survives(here)
    assert "add -lc" in here.refused(compiler, CONTINUOUS, "-nostdlib main.c")


def test_a_version_script_and_no_undefined_are_kept(here):
    here.write("exports", "{ global: counted; local: *; };")
    here.cc(CONTINUOUS, "-shared -fPIC -Wl,--no-undefined,--version-script=exports part.c -o libpart.so")
    assert here.run("nm -D --defined-only --format=just-symbols libpart.so").stdout == "counted\n"
    here.cc(CONTINUOUS, "main.c ./libpart.so")
    assert survives(here)
    assert "counted" in here.cc(CONTINUOUS, "-shared -fPIC -Wl,--no-undefined main.c", status=1, quiet=False).stderr


@pytest.mark.parametrize("inputs", ["part.o", "libpart.a", "-L. -lpart", "-Wl,libpart.a", "thin.a", "@list", "-flto lto.o"])
def test_a_link_without_the_flag_gets_the_runtime(here, compiler, inputs):
    here.run(compiler, "-c main.c")
    here.cc(CONTINUOUS, "-c part.c")
    here.run("ar rc libpart.a part.o"), here.run("ar rcT thin.a part.o")
    here.write("list", "part.o")
    if "lto" in inputs:
        here.cc(CONTINUOUS, "-flto -c part.c -o lto.o")
    here.cc("main.o", inputs)
    assert survives(here)


@pytest.mark.parametrize("with_flag", [False, True])
def test_print_link_flags_serves_a_link_that_goes_around(here, compiler, with_flag):
    here.cc(CONTINUOUS, "-c main.c part.c")
    flags = here.profcc(compiler, "--print-link-flags").stdout
    assert flags.split() == here.json(compiler, "--print-link-flags --json")["flags"]
    here.run(compiler, "main.o part.o", flags, ["--coverage" if here.compiler == GCC else "-fprofile-instr-generate"] * with_flag)
    assert survives(here)


def test_a_link_that_goes_around_with_nothing_added_can_be_told(here, compiler):
    here.cc(CONTINUOUS, "-c main.c part.c")
    linked = here.run(compiler, "main.o part.o", status=None, quiet=False)
    if here.compiler == NEWEST:
        assert linked.returncode == 0 and "no runtime" in here.data_json("check", "a.out", status=2)["reason"]
    else:
        assert linked.returncode and "__gcov_init" in linked.stderr


def test_side_files_are_those_of_the_compiler_alone(here, compiler):
    def made(*command):
        before = set(here.files("*"))
        here.run(*command, "--coverage" if here.compiler == GCC else "-fprofile-instr-generate", "-MD main.c part.c -o app")
        new = set(here.files("*")) - before
        for path in new:
            path.unlink()
        return new

    assert made(PROFCC, compiler) == made(compiler)
