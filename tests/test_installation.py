"""gpc as users get it. The dependencies are borrowed from the environment that runs the tests."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MAPPED_FOLDERS = ("codegen", "runtime")
PIP = (sys.executable, "-m", "pip")
OFFLINE = ("--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir")


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def copy_of_the_project(folder):
    for name in ("gpc", *MAPPED_FOLDERS):
        shutil.copytree(
            ROOT / name, folder / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    return folder


def sources_in(package):
    return {path.relative_to(package): path.read_bytes() for path in package.rglob("*.py")}


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    project = copy_of_the_project(tmp_path_factory.mktemp("project"))
    for name in MAPPED_FOLDERS:  # as Windows checks the links out
        (project / "gpc" / name).unlink()
        (project / "gpc" / name).write_text(f"../{name}")
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir", project / "dist", project)
    site = tmp_path_factory.mktemp("from_wheel")
    run(*PIP, "install", *OFFLINE, "--target", site, *project.glob("dist/*.whl"))
    return site


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    project = copy_of_the_project(tmp_path_factory.mktemp("repository"))
    git = ("git", "-C", project, "-c", "user.name=Test", "-c", "user.email=test@example.com")
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--message", "Add everything")
    site = tmp_path_factory.mktemp("from_git")
    run(*PIP, "install", *OFFLINE, "--target", site, f"git+{project.as_uri()}")
    return site


def test_both_installations_hold_every_module_under_one_name(from_wheel, from_git):
    expected = sources_in(ROOT / "gpc")
    for name in MAPPED_FOLDERS:
        expected |= {name / path: source for path, source in sources_in(ROOT / name).items()}
    for site in (from_wheel, from_git):
        assert sources_in(site / "gpc") == expected
        assert (site / "gpc/py.typed").exists()
        assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {"bin", "gpc"}


def test_gpc_runs_beside_a_users_own_codegen_and_runtime(from_wheel, from_git, tmp_path, capfd):
    for name in MAPPED_FOLDERS:
        (tmp_path / f"{name}.py").write_text("raise SystemExit('this module belongs to the user')")
    shutil.copy(ROOT / "samples/pendulum.csv", tmp_path)

    def run_with(site, *arguments):
        path = os.pathsep.join([str(tmp_path), str(site)])
        return run(*arguments, cwd=tmp_path, env={**os.environ, "PYTHONPATH": path})

    for site in (from_wheel, from_git):
        assert run_with(site, sys.executable, "-c", "import gpc; print(gpc.__file__)").startswith(str(site))
    # A refit compiles a few kernels in the installed place, where a search would take a minute over them all.
    run_with(from_wheel, from_wheel / "bin/gpc", "import", "1.5*length_m**0.4", "-o", "law.json")
    refit = ("refit", "law.json", "pendulum.csv", "--json")
    assert json.loads(run_with(from_wheel, from_wheel / "bin/gpc", *refit))["scores"]["r2"] > 0.9
    assert capfd.readouterr().err.count("Compiling") == 1
    assert (
        len(run_with(from_git, from_git / "bin/gpc", "predict", "model.json", "pendulum.csv").split()) == 201
    )
