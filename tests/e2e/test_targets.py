"""The target table, --explain and --list-targets."""

import re

import pytest

from harness import CONTINUOUS, PROFCC, ROOT, need

TRIPLES = [line.split("\t") for line in (ROOT / "tests/data/triples.tsv").read_text().splitlines()
           if not line.startswith("#")]
CANNOT_WORK = ("wasm", "none", "unknown-elf", "avr", "msp430", "bpf", "nvptx", "amdgcn", "spirv",
               "uefi", "zos", "cygwin", "itanium")

OWN_TABLE = """version: 1
aliases: {mos: myos}
targets:
  - name: mine
    match: {os: myos}
    object_format: ELF
    clang: {mechanism: relocate, runtime: toolchain, reason: it is mine}
  - name: no-x86
    match: {arch: x86_64, os: linux}
    object_format: ELF
    clang: {mechanism: none, reason: we said so}
"""


def test_every_triple_gets_clangs_normal_form_format_and_decision(here):
    assert len(TRIPLES) == 65
    for triple, normal, object_format, relocated in TRIPLES:
        answer = here.json("--explain --json", triple, env={"PATH": "/nowhere"})
        assert (answer["triple"], answer["object_format"]) == (normal, object_format)
        works = not any(word in triple for word in CANNOT_WORK)
        assert (answer["supported"], answer["append_percent_c"]) == (works, works), triple
        assert answer["counter_relocation"] == (works and relocated == "y"), triple
        assert answer["reason"] and (answer["runtime"] != "none") == works


def test_the_decision_equals_the_real_drivers(here):
    clang = [need("clang-22")]
    here.write("main.c", "")
    for triple, *_ in TRIPLES:
        answer = here.json("--explain --json", triple)
        if answer["supported"]:
            flags = f"--target={triple} -fprofile-instr-generate {CONTINUOUS} -c main.c"
            theirs = here.run(clang, "-###", flags, quiet=False, status=None).stderr
            ours = here.json(clang, "--dry-run --json", flags)["command"]
            option = "-runtime-counter-relocation"
            assert (option in theirs) == (option in ours) == answer["counter_relocation"], triple


def test_the_text_shows_both_compilers_the_flags_and_the_row(here):
    text = here.profcc("--explain x86_64-linux-gnu").stdout
    for expected in ("x86_64-unknown-linux-gnu (ELF)", "\nclang: supported", "\ngcc: ",
                     "-mllvm -runtime-counter-relocation", "linux-x86 (data/targets.yaml:"):
        assert expected in text
    assert "WebAssembly cannot map" in here.profcc("--explain wasm32-wasi").stdout


def test_explain_and_dry_run_agree(here):
    answer = here.json([need(here.compiler)], "--explain --json")
    command = [re.sub(r".*/v1/\w+/", "<cache>/", word) for word in here.dry_run(CONTINUOUS, "-c main.c")]
    assert command == ["-c", "main.c", *answer["compile_flags"], *answer["thread_flags"]]
    assert "<cache>" not in str(answer["compile_flags"])
    assert answer["triple"] == here.run([here.compiler], "-print-target-triple").stdout.strip()


def test_explain_needs_no_compiler(here):
    nothing = {"PATH": "/nowhere"}
    assert "linux" in here.json("--explain --json", env=nothing)["triple"]
    assert here.json("gcc --explain --json x86_64-apple-darwin", env=nothing)["compiler"] == "gcc"


@pytest.mark.parametrize("text", ["banana", "", "x86_64 linux", "-O2", "x86_64-" * 5000])
def test_text_that_is_no_triple_is_an_error(here, text):
    message = here.refused("--explain", [text])
    assert "is not a target triple" in message and len(message) < 400


def test_list_targets(here):
    rows = here.json("--list-targets --json")["targets"]
    text = here.profcc("--list-targets").stdout
    assert all(f"\n{row['name']} " in text for row in rows)
    assert {"ELF", "MachO", "COFF", "XCOFF", "Wasm"} <= {row["object_format"] for row in rows}


@pytest.mark.parametrize("saved", [
    OWN_TABLE.encode(), b"\xef\xbb\xbf" + OWN_TABLE.replace("\n", "\r\n").encode(),
    OWN_TABLE.encode("utf-16"), OWN_TABLE.replace("relocate", "Relocate").replace("os:", "OS:").encode(),
], ids=["plain", "bom-crlf", "utf-16", "case"])
def test_a_users_rows_come_first(here, saved):
    env = {"PROFCC_TARGETS": here.write("mine.yaml", saved)}
    answer = here.json("--explain --json riscv64-mos2", env=env)
    assert (answer["triple"], answer["reason"]) == ("riscv64-unknown-myos2", "it is mine")
    assert answer["row_source"].endswith("mine.yaml:4")
    assert here.json("gcc --explain --json x86_64-linux", env=env)["row"] == "linux-x86"
    assert "we said so" in here.refused([need(here.compiler)], CONTINUOUS, "-c main.c", env=env)


@pytest.mark.parametrize("content, message", [
    (OWN_TABLE.replace("toolchain", "libc"), "t.yaml:7: unknown runtime 'libc'; allowed: none, profcc, toolchain"),
    ("#" * 300_000, "t.yaml: a target table may have at most 262144 bytes"),
    ("[" * 200_000, "t.yaml:1: nested deeper than 8 levels"),
    ("a: &a b\nc: [" + "*a, " * 2000 + "]", "t.yaml:2: more than 1000 YAML aliases"),
    (None, "cannot read t.yaml, which PROFCC_TARGETS names: No such file or directory"),
], ids=["value", "size", "depth", "aliases", "missing"])
def test_a_faulty_table_is_refused(here, content, message):
    if content:
        here.write("t.yaml", content)
    assert here.refused("--list-targets", env={"PROFCC_TARGETS": "t.yaml"}) == f"profcc: error: {message}\n"


def test_lost_output_is_an_error(here):
    assert "No space left" in here.run(["sh", "-c", '"$0" --list-targets > /dev/full', PROFCC],
                                       status=1, quiet=False).stderr
