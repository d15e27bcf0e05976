"""The README's first command, the packages, and the scripts for other people's CI."""

import fcntl
import re
import shutil
import subprocess

import pytest
import yaml

from harness import BOTH, CONTINUOUS, KILLED, PROGRAMS, ROOT, TOOLS, need, need_file
from test_gates import commit, git


def copy_source(here):
    return shutil.copytree(ROOT, here / "source",
                           ignore=lambda folder, _: [".git", "build"] if folder == str(ROOT) else [])


def test_the_demo_shows_a_killed_servers_counts(here):
    need("clang"), need("llvm-cov"), need("meson")
    output = here.run(copy_source(here) / "scripts/demo").stdout
    assert "kill -KILL" in output and "ended by SIGKILL in main" in output.split("$ profcc-data report\n")[1]
    assert re.search(r"\|\s+3\|    total \+= strtol", output) and re.search(r"\|\s+0\|    total = 0", output)


@pytest.fixture(scope="session")
def packages(shared):
    """Made once, in a clone that is then removed. The clone's own installation is in "installed"."""
    folder = shared / "packages"
    with open(shared / "packages.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            source = shutil.copytree(ROOT, shared / "source",
                                     ignore=lambda parent, _: [".git", "build"] * (str(parent) == str(ROOT)))
            clone = shared / "clone"
            for command in "init -q", "add -A", "-c user.name=t -c user.email=t@example.com commit -qmt", f"clone -q . {clone}":
                subprocess.run([need("git"), *command.split()], cwd=source, check=True)
            if (ROOT / "build/real-sources/cjson").exists():
                shutil.copytree(ROOT / "build/real-sources/cjson", clone / "build/real-sources/cjson")
            subprocess.run([clone / "scripts/package"], check=True)
            subprocess.run([clone / "ci/set-up", clone / "build/packages/installed"], check=True)
            (clone / "build/packages").rename(folder)
            shutil.rmtree(source)
            shutil.rmtree(clone)
    return folder


def unpack(here, packages, kind):
    if kind == "deb":
        here.run(need("dpkg-deb"), "-x", *packages.glob("profcc_*.deb"), "root")
        return here / "root/usr"
    if kind == "tarball":
        here.run(ROOT / "ci/set-up", here / "any where", *packages.glob("profcc-*-linux-*.tar.gz"))
        return here / "any where"
    return packages / "installed"


@pytest.mark.parametrize("kind", ["deb", "tarball", "clone"])
def test_each_installation_does_the_main_job_and_has_the_manual(here, packages, kind):
    prefix = unpack(here, packages, kind)
    (here / "work").mkdir()
    for compiler in BOTH:
        here.run(prefix / "bin/profcc", [need(compiler)], CONTINUOUS, "-D_GNU_SOURCE -DWITH_API -I", prefix / "include",
                 PROGRAMS / "steps.c", "-o", compiler, cwd=here / "work")
        here.run(prefix / "bin/profcc-data", f"run ./{compiler} count 3 kill", status=KILLED, cwd=here / "work")
    report = here.run(prefix / "bin/profcc-data", "report --functions", cwd=here / "work").stdout
    assert re.search(r"\b6  counted", report) and "ended by SIGKILL" in report and "abruptly" not in report
    for program in (prefix / "bin").iterdir():
        assert list(prefix.glob(f"share/man/man1/{program.name}.1*"))
        assert (prefix / "share/bash-completion/completions" / program.name).is_file()
    pages = list((prefix / "share/doc/profcc").rglob("*.md"))
    assert len(pages) > 10 and [(page.name, target) for page in pages for target in re.findall(r"\]\(([^)#]+)", page.read_text())
                                if not (page.parent / target).exists()] == []


def test_lintian_finds_no_error(here, packages):
    here.run(need("lintian"), "--allow-root --fail-on error", *packages.glob("*.deb"), quiet=False)


def test_the_tarball_needs_no_file_of_the_system_and_has_its_licences(here, packages, root):
    prefix = unpack(here, packages, "tarball")
    here.write(prefix / "a.info", "SF:\N{GRINNING FACE}.c\nDA:1,1\nend_of_record\n".encode("utf-16"))
    assert "\N{GRINNING FACE}.c     100.0%" in here.run(need("chroot"), prefix, "/bin/profcc-data report /a.info").stdout
    version, = re.findall(r"version: '([\d.]+)'", (ROOT / "meson.build").read_text())
    assert here.run("chroot", prefix, "/bin/profcc --profcc-version").stdout == f"profcc {version}\n"
    assert f"\n## {version}\n" in (ROOT / "CHANGELOG.md").read_text()
    assert {"libc6-dev.copyright", "libdw-dev.copyright", "LGPL-2.1", "LGPL-3"} <= {
        path.name for path in (prefix / "share/doc/profcc/licences").iterdir()}


def test_actionlint_accepts_the_workflows_and_the_action(here):
    shutil.copytree(ROOT / ".github", here / ".github")
    shutil.copy(ROOT / "action.yml", here.path)
    git(here, "init -q")
    here.run(need_file(TOOLS / "conda/bin/actionlint"))
    here.write("action.yml", (ROOT / "action.yml").read_text().replace("  command:", "  other:"))
    assert "command" in here.run(TOOLS / "conda/bin/actionlint", status=1).stdout


def commands_of_action(inputs):
    """Its steps as one script, with the expressions replaced as the service would."""
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    values = {name: inputs.get(name, item.get("default")) for name, item in action["inputs"].items()}
    variables = {name: values[re.search(r"inputs\.([\w-]+)", text)[1]] for step in action["runs"]["steps"]
                 for name, text in step["env"].items()}
    return 'PATH=$(cat "$GITHUB_PATH"):$PATH\n'.join(step["run"].rstrip() + "\n" for step in action["runs"]["steps"]), variables


@pytest.mark.parametrize("service", ["github", "gitlab"])
def test_the_action_and_the_template_gate_a_change(here, packages, service):
    tarball, = packages.glob("*.tar.gz")
    if service == "github":
        script, variables = commands_of_action({"command": "make check", "fail-under-changed": 80, "base": "HEAD",
                                                "package": tarball})
        variables |= {"GITHUB_ACTION_PATH": ROOT, "RUNNER_TEMP": here / "t", "GITHUB_PATH": here / "path",
                      "GITHUB_STEP_SUMMARY": here / "summary"}
    else:
        job = yaml.safe_load((ROOT / "ci/gitlab.yml").read_text())[".profcc"]
        script, variables = "\n".join(job["script"]), {"COVERAGE_COMMAND": "make check", "COVERAGE_FAIL_UNDER_CHANGED": 80,
                                                       "TMPDIR": here.path,
                                                       "COVERAGE_BASE": "HEAD", "PROFCC_PACKAGE": tarball.as_uri()}
    need("curl")
    here.write("Makefile", "app: app.o\ncheck: app\n\t./app\n")
    here.write(".gitignore", "*\n!app.c\n")
    here.write("app.c", "int main(int count, char **words) {\n    return 0;\n}\n")
    commit(here)
    for added, status in ("    return 7;", 2), ("    count++;", 0), ("    if (count > 9)\n        count++;", 2):
        here.write("app.c", f"int main(int count, char **words) {{\n{added}\n    return 0;\n}}\n")
        here.run("rm -f app app.o path")
        printed = here.run(["bash", "-ec", script], status=status, quiet=not status, env=variables).stdout
        assert (here / "coverage/index.html").exists() and (here / "coverage/coverage.xml").exists()
    if service == "github":
        assert "- `app.c`: 3\n" in (here / "summary").read_text()
    else:
        assert re.findall(job["coverage"].strip("/"), printed, re.M)[-1] == "75.0"
