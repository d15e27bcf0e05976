"""The manual says what the programs do, and its commands work."""

import re
import shutil

import pytest

from harness import BUILD, DATA, PROFCC, ROOT, RUSTC, need

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
RECIPES = {f"{page}-{index}": block for page in ("recipes", "building", "internals") for index, block in enumerate(
    re.findall(r"```sh\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.S)) if "cargo" not in block}


def shell(here, commands, **env):
    """Stops whatever the commands leave running."""
    shutil.copytree(ROOT / "examples", here.path, dirs_exist_ok=True)
    return here.run(["bash", "-ec", "trap 'kill -KILL $(jobs -p) 2> /dev/null || true' EXIT\n" + commands],
                    quiet=False, env={"PATH": f"{BUILD / 'src'}:{here.environment['PATH']}", **env})


@pytest.mark.parametrize("recipe, compiler", [
    (recipe, compiler) for recipe, block in RECIPES.items() for compiler in ("clang", "gcc")
    if compiler == "clang" or not re.search("clang|fuzzer|gcc|rustc", block)])
def test_each_recipe_runs(here, recipe, compiler):
    need(compiler), need(RUSTC), need("qemu-aarch64")
    assert not re.search(r"^profcc(-data)?: ", shell(here, RECIPES[recipe], PROFCC_CC=compiler).stderr, re.M)


def test_the_example_configuration_works(here):
    here.write("profcc.yaml", re.search(r"```yaml\n(.*?)```", (ROOT / "docs/reports.md").read_text(), re.S)[1])
    here.steps("-fprofile-continuous")
    here.data("run ./steps")
    assert "under 80%" in here.data("report --no-markers --exclude none", status=2, quiet=False).stderr


def test_the_readme_shows_what_happens(here):
    need("clang")
    shutil.copytree(ROOT / "examples", here / "examples")
    example = re.search(r"```console\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1].splitlines()
    output = shell(here, "".join(f"{line[2:]} || true\n" for line in example if line.startswith("$ "))).stdout
    shown = [line.split() for line in example if not line.startswith("$ ")]
    assert [line.split() for line in output.splitlines()[-len(shown):]] == shown


def test_the_matrix_is_the_table(here):
    def cell(support):
        if not support or not support["supported"]:
            return "-" if support else "as below"
        return ", ".join(support[key] for key in ("mechanism", "runtime", "tested"))

    table = [[row["name"], row["object_format"], *(cell(row.get(key)) for key in ("clang", "gcc", "clang_gcov", "rustc"))]
             for row in here.json("--list-targets --json")["targets"]]
    rows = "".join(f"| {' | '.join(row)} |\n" for row in table if set(row[2:]) != {"-"})
    assert f"|---|\n{rows}\n" in (ROOT / "docs/targets.md").read_text()


def test_the_example_table_works(here):
    table = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/targets.md").read_text(), re.S)[1]
    assert here.json("--explain --json riscv64-mos", env={"PROFCC_TARGETS": here.write("t", table)})["row"] == "mine"


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), (page, target)
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.M) if anchor else []
            assert not anchor or anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings], (page, anchor)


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
    (DATA, ["re"], "report recover"), (DATA, ["w"], "who watch"), (DATA, ["run", "--ti"], "--timeout"),
    (DATA, ["report", "--diff"], "--diff --diff-base"), (DATA, ["report", "--si"], "--since"),
    (DATA, ["merge", "--s"], "--strict")])
def test_completion(here, program, line, offered):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        read -r _ _ _ _ function _ < <(complete -p "${1##*/}")
        "$function" "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}" """
    assert here.run(["bash", "-c", script, ROOT / "data/completion.bash", program, *line]).stdout == offered + "\n"


def test_each_option_that_the_manual_gives_profcc_data_exists(here):
    known = "".join(here.data(verb, "--help").stdout for verb in ("report", "run", "who"))
    ours = "".join(row.split(" | ")[1] for row in (ROOT / "docs/migrating.md").read_text().splitlines() if row.count(" | ") == 1)
    options = re.findall(r"--[a-z][a-z-]+", ours + (ROOT / "docs/gates.md").read_text().partition("## GitHub")[0])
    assert len(options) > 40 and [option for option in options if f" {option} " not in known] == []
