"""The manual says what the programs do, and its commands work."""

import re
import shutil

import pytest

from harness import BUILD, DATA, PROFCC, ROOT, need

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RECIPES = {f"{page}-{index}": block for page in ("recipes", "builds", "walkthrough") for index, block in enumerate(
    re.findall(r"```sh\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.S))}


def shell(here, commands, **env):
    """Stops whatever the commands leave running."""
    shutil.copytree(ROOT / "examples", here.path, dirs_exist_ok=True)
    return here.run(["bash", "-ec", "trap 'kill -KILL $(jobs -p) 2> /dev/null || true' EXIT\n" + commands],
                    quiet=False, env={"PATH": f"{BUILD / 'src'}:{here.environment['PATH']}", **env})


@pytest.mark.parametrize("recipe, compiler", [
    (recipe, compiler) for recipe, block in RECIPES.items() for compiler in ("clang", "gcc")
    if compiler == "clang" or not re.search("clang|fuzzer|gcc", block)])
def test_each_recipe_runs(here, recipe, compiler):
    need(compiler), need("genhtml"), need("qemu-aarch64")
    assert not re.search(r"^profcc(-data)?: ", shell(here, RECIPES[recipe], PROFCC_CC=compiler).stderr, re.M)


def test_the_readme_shows_what_happens(here):
    need("clang")
    (here / "examples").symlink_to(ROOT / "examples")
    example = re.search(r"```console\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1].splitlines()
    output = shell(here, "".join(f"{line[2:]} || true\n" for line in example if line.startswith("$ "))).stdout
    shown = [line.replace("examples/", "").split() for line in example if not line.startswith("$ ")]
    assert [line.split() for line in output.splitlines()[-len(shown):]] == shown


def test_the_matrix_is_the_table(here):
    def cell(support):
        return ", ".join(support[key] for key in ("mechanism", "runtime", "tested")) if support["supported"] else "-"

    rows = "".join(f"| {row['name']} | {row['object_format']} | {cell(row['clang'])} | {cell(row['gcc'])} |\n"
                   for row in here.json("--list-targets --json")["targets"]
                   if row["clang"]["supported"] or row["gcc"]["supported"])
    assert f"|---|\n{rows}\n" in (ROOT / "docs/targets.md").read_text()


def test_the_example_table_works(here):
    table = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/targets.md").read_text(), re.S)[1]
    assert here.json("--explain --json riscv64-mos", env={"PROFCC_TARGETS": here.write("t", table)})["row"] == "mine"


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            assert (page.parent / target).exists(), (page, target)
            assert not anchor or f"# {anchor.replace('-', ' ')}\n" in (page.parent / target).read_text().lower()


def test_the_man_pages_have_every_option_and_variable(here):
    verbs = re.findall(r"^  (\w+) ", here.data("--help").stdout, re.M)
    for name, text in (("profcc", here.profcc("--help").stdout),
                       ("profcc-data", "".join(here.data(verb, "--help").stdout for verb in verbs))):
        page = (ROOT / f"man/{name}.1").read_text()
        words = re.findall(r" -(-[a-z-]+|f[a-z-]+)|(PROFCC_\w+)", text)
        assert len(words) > 10 and [word for word in map("".join, words) if word not in page] == []


@pytest.mark.parametrize("program, line, offered", [
    (PROFCC, ["--ex"], "--explain"), (PROFCC, ["-c", "-fprofile-c"], "-fprofile-continuous"),
    (PROFCC, ["-fprofile-continuous", "=", "re"], "relocate remap"), (PROFCC, ["main."], ""),
    (DATA, ["re"], "report recover"), (DATA, ["report", "--si"], "--since"), (DATA, ["merge", "--s"], "--strict")])
def test_completion(here, program, line, offered):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        read -r _ _ _ _ function _ < <(complete -p "${1##*/}")
        "$function" "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}" """
    assert here.run(["bash", "-c", script, ROOT / "data/completion.bash", program, *line]).stdout == offered + "\n"
