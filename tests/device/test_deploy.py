import re
import shutil
import subprocess
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"


def test_the_scripts_pass_shellcheck():
    scripts = [path for path in DEPLOY.rglob("*") if path.is_file() and path.read_bytes().startswith(b"#!/bin/")]
    done = subprocess.run(["shellcheck", *scripts], capture_output=True, text=True)
    assert len(scripts) >= 8 and done.returncode == 0, done.stdout
    assert all(path.stat().st_mode & 0o100 for path in scripts)


def test_systemd_finds_no_fault_in_the_units(tmp_path):
    for unit in DEPLOY.rglob("*.service"):  # The programs are on the device.
        text = re.sub(r"(?m)^(ExecStart=)/\S+", rf"\g<1>{shutil.which('true')}", unit.read_text())
        (tmp_path / unit.name).write_text(text)
    done = subprocess.run(["systemd-analyze", "verify", *tmp_path.iterdir()], capture_output=True, text=True)
    assert done.returncode == 0 and "phonotome" not in done.stderr, done.stderr


def test_the_units_run_commands_that_exist(phonotome):
    services = re.findall(
        r"bin/phonotome device (\S+)", "".join(path.read_text() for path in DEPLOY.rglob("*.service"))
    )
    usage = phonotome("device", "--help").stdout
    assert len(services) == 4 and all(service in usage for service in services)


def test_the_image_has_every_dependency_that_a_recorder_needs():
    wanted = {
        re.match(r"[\w-]+", own)[0]
        for own in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    }
    wheels = re.findall(r"(?m)^(\w+)==\S+ --hash=sha256:", (DEPLOY / "image/wheels.txt").read_text())
    debian = re.findall(r"python3-([\w-]+)", (DEPLOY / "image/debian-root").read_text())
    had = {name.replace("_", "-") for name in wheels} | {*debian, *(f"py{name}" for name in debian)}
    assert wanted - had == {"matplotlib"}  # for plots, which are a laptop's work
