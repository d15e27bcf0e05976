"""Finding the compiler, deciding when to act, and the cache."""

import os
import shutil

import pytest

from harness import BOTH, CLANGS, CONTINUOUS, PROFCC, need

MAIN = "int main(void) { return 0; }\n"


def first_word(here, program, *arguments, **env):
    return here.run(program, *arguments, "--dry-run -c a.c", env=env).stdout.split()[0]


def test_the_compiler_is_the_first_match(here):
    for name in "clang", "clang++", "cc", "c++", "gcc-12", "mine", "mine++":
        here.script(f"bin/{name}", "exit 1")
    (here / "links").mkdir()
    (here / "links/gcc-12").symlink_to(PROFCC)
    path = {"PATH": f"{here.path}/links:{here.path}/bin", "CC": "mine"}
    chosen = {**path, "PROFCC_CC": "mine", "PROFCC_CXX": "mine++"}
    cxx = PROFCC.with_name("profc++")

    def found(*command, **env):
        return os.path.relpath(first_word(here, *command, **env), here / "bin")

    assert found(here / "links/gcc-12", "cc", **chosen) == "cc"
    assert found(here / "links/gcc-12", **chosen) == found(PROFCC, "gcc-12", **path) == "gcc-12"
    assert (found(PROFCC, **chosen), found(cxx, **chosen)) == ("mine", "mine++")
    assert (found(PROFCC, **path), found(cxx, **path)) == ("clang", "clang++")
    (here / "bin/clang").unlink()
    assert found(PROFCC, **path) == "cc"
    assert here.profcc("--dry-run a.c", env={**path, "PROFCC_CC": "ccache mine -m32"}).stdout == (
        f"ccache {here.path}/bin/mine -m32 a.c\n")
    assert "neither clang nor cc" in here.refused("a.c", env={"PATH": "/nowhere"})
    assert "'nosuch', which PROFCC_CC names" in here.refused("a.c", env={"PROFCC_CC": "nosuch"})


def test_other_commands_pass_through_byte_for_byte_with_no_probe(here):
    recorder = here.script("cc", 'printf "[%s]" "$@"; exit 7')
    arguments = ["-c", "a b.c", "", "--odd=ü", "-o", "-fprofile-continuous", "@missing", "-Wl,a,,b"]
    assert here.profcc(recorder, arguments, status=7).stdout == "".join(f"[{word}]" for word in arguments)


@pytest.mark.parametrize("flags, variable, passed", [
    (f"{CONTINUOUS} -fprofile-generate -fno-profile-continuous", None, "-fprofile-generate"),
    ("-fprofile-generate", "0", "-fprofile-generate"),
    ("-fno-profile-continuous", "1", ""),
    (f"{CONTINUOUS} -fno-profile-instr-generate", None, "-fno-profile-instr-generate"),
    (f"{CONTINUOUS} --version", None, "--version"),
    (f"{CONTINUOUS} -o", None, "-o"),
])
def test_switched_off_it_only_drops_its_own_flags(here, flags, variable, passed):
    assert here.dry_run("-c a.c", flags, env={"PROFCC_CONTINUOUS": variable}) == ["-c", "a.c", *passed.split()]


def test_the_variable_acts_like_the_flag(here):
    expected = here.dry_run("-c a.c", CONTINUOUS)
    assert here.dry_run("-c a.c", env={"PROFCC_CONTINUOUS": "1"}) == expected
    assert here.dry_run("-c a.c", CONTINUOUS, env={"PROFCC_CONTINUOUS": "0"}) == expected
    assert "allowed: 0, 1" in here.refused("-c a.c", env={"PROFCC_CONTINUOUS": "yes"})
    assert "allowed: relocate, remap" in here.refused("-c a.c", CONTINUOUS + "=fast")


@pytest.mark.parametrize("query", ["--version", "-v", "-dumpmachine", "-print-search-dirs", "-Wl,--version"])
def test_queries_answer_as_the_compiler_does(here, query):
    compiler = [need(here.compiler)]
    ours = here.profcc(compiler, CONTINUOUS, query, quiet=False)
    theirs = here.run(compiler, query, quiet=False)
    assert (ours.stdout, ours.stderr) == (theirs.stdout, theirs.stderr)


def test_help_and_version(here):
    assert "--explain" in here.profcc("--help").stdout
    assert here.profcc("--profcc-version").stdout.startswith("profcc 0.")


@pytest.mark.parametrize("clang", CLANGS)
def test_every_phase_is_silent_under_werror(here, clang):
    here.use(clang).write("a.c", MAIN)
    here.write("b.s", '.section .note.GNU-stack,"",@progbits\n')
    here.write("c.S", '.section .note.GNU-stack,"",@progbits\n')
    here.write("d.h", "int d;\n")
    twice = "-mllvm -runtime-counter-relocation " * 2
    for command in ("-E a.c -o a.i", "-c a.i", "-S a.c", "-MM a.c", "-fsyntax-only a.c", "-c b.s", "-c c.S",
                    "d.h", f"-c a.c {twice}", "-r a.o b.o -o r.o", "r.o c.o", "b.s a.c", "-x c a.c",
                    "-o a.out -- a.c"):
        here.cc(CONTINUOUS, command)
    here.run("./a.out")
    assert here.count("main") == 1


def test_an_unsupported_combination_is_an_error_only_when_asked_for(here):
    clang = [need(here.compiler)]
    message = here.refused(clang, CONTINUOUS, "--target=wasm32-wasi -c a.c")
    assert "wasm32-unknown-wasi" in message and "-fno-profile-continuous" in message
    assert "no gcov runtime" in here.refused(clang, CONTINUOUS, "--target=x86_64-freebsd --coverage -c a.c")
    assert "-fprofile-use" in here.refused(clang, CONTINUOUS, "-fprofile-use=x -c a.c")
    here.write("a.c", MAIN)
    unknown = ["--coverage", "-Xclang", "-coverage-version=402*"]
    assert here.dry_run(unknown, "-c a.c") == [*unknown, "-c", "a.c"]
    warning = here.cc(unknown, "a.c", quiet=False).stderr
    assert warning.startswith("profcc: warning: counts will not survive") and warning.count("\n") == 1


def test_a_newer_clang_is_never_guessed_at(here):
    newer = here.script("clang-99", f'{need("clang-22")} "$@" | sed "s/__clang_major__ 22/__clang_major__ 99/"')
    plan = here.profcc(newer, "--dry-run", CONTINUOUS, "a.c", quiet=False)
    assert "does not know the profile format" in plan.stderr and "profcc_llvm" not in plan.stdout


def test_the_effective_target_comes_from_the_compiler(here):
    clang = need(here.compiler)
    (here / "aarch64-linux-gnu-clang").symlink_to(clang)
    config = here.write("mine.cfg", "--target=s390x-linux-gnu")

    def target(*command, **env):
        return here.json(*command, "--dry-run --json -c a.c", CONTINUOUS, env=env)["triple"].split("-")[0]

    def with_flags(flags, **env):
        return here.json([clang], "--dry-run --json -c a.c", CONTINUOUS, flags, env=env)["triple"].split("-")[0]

    assert target("./aarch64-linux-gnu-clang") == "aarch64"
    assert [with_flags(flags) for flags in ("-m32", "--target=riscv64-linux", "-target mips-linux")] == [
        "i386", "riscv64", "mips"]
    assert with_flags("", CCC_OVERRIDE_OPTIONS="#+--target=sparc-linux") == "sparc"
    assert with_flags(f"--config {config}") == "s390x"
    config.write_text("--target=arm-linux-gnueabi")
    assert with_flags(f"--config {config}") == "arm"


def test_a_compiler_is_asked_once_until_it_changes(here):
    def wrap(clang):
        return here.script("clang", f'echo >> calls; exec {need(clang)} "$@"')

    def calls_for_a_build():
        here.write("calls", "")
        here.profcc("./clang", CONTINUOUS, "a.c")
        return len((here / "calls").read_text())

    here.write("a.c", MAIN)
    for clang in CLANGS[0], CLANGS[-1]:
        wrap(clang)
        assert calls_for_a_build() > 1 and calls_for_a_build() == 1
        here.run("./a.out", env={"LLVM_PROFILE_FILE": "one.profraw"})
        assert here.use(clang).count("main") == 1


def test_dry_run_is_ready_to_paste(here):
    here.write("it's a $file.c", MAIN)
    line = here.profcc([here.compiler], "--dry-run -o", ["a b"], ["it's a $file.c"], CONTINUOUS).stdout
    assert not (here / "a b").exists()
    here.run(["sh", "-c", line])
    here.run(["./a b"])
    assert here.count("main") == 1


@pytest.mark.parametrize("compiler", BOTH)
def test_parallel_first_links_all_succeed(here, compiler):
    here.use(compiler).write("a.c", MAIN)
    here.cc(CONTINUOUS, "-c a.c")
    # At the usual priority, these would starve the tests that run beside them.
    here.run("nice -n 19 xargs -P 64 -n 1", PROFCC, [here.compiler], CONTINUOUS, "a.o -o",
             input="".join(f"out{i}\n" for i in range(64)), env={"PROFCC_CACHE_DIR": "empty, with a comma"})
    for i in range(64):
        here.run(f"./out{i}")
    assert here.count("main") == 64


@pytest.mark.parametrize("compiler", BOTH)
def test_a_damaged_or_deleted_cache_heals(here, compiler):
    here.use(compiler).write("a.c", MAIN)
    cache = {"PROFCC_CACHE_DIR": here / "cache"}
    here.cc(CONTINUOUS, "a.c", env=cache)
    for damage in (lambda data: data[:len(data) // 2], lambda data: data.replace(b"1", b"2"), None):
        for path in (here / "cache").rglob("*"):
            if damage and path.is_file() and path.suffix != ".sum":
                path.write_bytes(damage(path.read_bytes()))
        if not damage:
            shutil.rmtree(here / "cache")
        here.cc(CONTINUOUS, "a.c", env=cache)
        here.run("./a.out")
    assert here.count("main") == 3


def test_a_read_only_home_still_works(here):
    here.write("a.c", MAIN)
    (here / "tmp").mkdir()
    here.cc(CONTINUOUS, "a.c", env={"PROFCC_CACHE_DIR": None, "HOME": "/proc/self", "TMPDIR": here / "tmp"})
    here.run("./a.out")
    assert here.count("main") == 1 and list((here / "tmp").glob("profcc-*/v1/*/llvm.runtime"))


@pytest.mark.parametrize("fault", ["owner", "mode"])
def test_a_folder_that_another_user_can_fill_is_not_used(here, root, fault):
    for folder in here / "cache", here / "tmp/profcc-0":
        folder.mkdir(parents=True)
        os.chown(folder, 65534, 65534) if fault == "owner" else folder.chmod(0o777)
    message = here.refused([here.compiler], CONTINUOUS, "a.c", env={"PROFCC_CACHE_DIR": "cache", "TMPDIR": "tmp"})
    assert "only you" in message and not list((here / "cache").iterdir())


def test_missing_target_headers_are_named(here):
    message = here.refused([need(here.compiler)], CONTINUOUS, "--sysroot=/nowhere a.o")
    assert "Are the target's C headers installed?" in message and "not found" in message
