"""Time each command on a project, and its Python call: with one word, with 10,000 words and with one ten-hour take.

    python -m tools.recorder_scale FOLDER [--sizes one,many,long] [--only export,erase] [--speech ../shared/corpora]

The sounds and the projects stay in FOLDER, about 6 GB, and a later run uses them again.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import soundfile

from edge.audio.finding import find_sounds
from edge.pipeline import Reading
from edge.recorder.project import Project
from tools.recorder_rig import alsa_config, babble, in_24_bits

RATE_HZ, WORDS, HOURS = 16000, 10_000, 10

_CALL = """import json, sys, time, edge
name, arguments, options = json.loads(sys.argv[1])
call, options = getattr(edge, name), options | ({"confirm": True} if name == "erase" else {})
began = time.process_time()
result = call(*arguments, **options)
list(result) if name == "doctor" else None
print(time.process_time() - began)"""


class Step(NamedTuple):
    name: str
    command: list[object]
    call: tuple[str, list[object], dict[str, Any]]


def _clips(folder: Path, count: int) -> list[Any]:
    paths = [path for path, _ in find_sounds(folder)]
    spread = paths[:: max(1, len(paths) // count)][:count]
    return [np.concatenate([samples for samples, _ in Reading(path).samples(RATE_HZ)]) for path in spread]


def make_sounds(size: str, folder: Path, corpora: Path) -> None:
    """Each repeat of a clip is a little quieter, so that no two files are one sound."""
    folder.mkdir(parents=True)
    if size == "long":
        clips, left = _clips(corpora / "commonvoice", 300), HOURS * 3600 * RATE_HZ
        with soundfile.SoundFile(folder / "long.wav", "w", RATE_HZ, 1, "PCM_16") as file:
            for place, clip in enumerate(cycle(clips)):
                file.write(0.9 * 0.97 ** (place // len(clips)) * clip[:left])
                if (left := left - len(clip)) <= 0:
                    return
    clips = _clips(corpora / "tusom", count := WORDS if size == "many" else 1)
    for place, clip in enumerate(islice(cycle(clips), count)):
        soundfile.write(folder / f"{place:05}.wav", 0.9 ** (1 + place // len(clips)) * clip, RATE_HZ, "PCM_16")


def steps(project: Path, scratch: Path, number: int) -> list[Step]:
    """`number` is a new take's. Each run leaves the project with the takes that it had."""
    out, disk, word, take = scratch / "out", scratch / "disk", scratch / "word.wav", str(number)
    return [
        Step("takes", ["takes", project], ("takes", [project], {})),
        Step("consent", ["consent", project, "Ana", "audio"], ("consent", [project, "Ana", "audio"], {})),
        Step("doctor", ["doctor", project, "--device", "mic"], ("doctor", [project], {"device": "mic"})),
        Step(
            "record",
            ["record", project, "--device", "mic", "--seconds", 1],
            ("record", [project], {"device": "mic", "seconds": 1}),
        ),
        Step("import", ["import", project, word], ("import_files", [project, word], {})),
        Step("erase", ["erase", project, "--take", take, "--take", number + 1, "--yes"], (
            "erase", [project], {"takes": [take, str(number + 1)]},
        )),
        Step("sounds", ["sounds", project], ("sounds", [project], {})),
        Step("export", ["export", project, "-o", out], ("export", [project, out], {})),
        Step("export again", ["export", project, "-o", out], ("export", [project, out], {})),
        Step("read back", ["import", project, out], ("import_files", [project, out], {})),
        Step("backup", ["backup", project, disk], ("backup", [project, disk], {})),
        Step("backup again", ["backup", project, disk], ("backup", [project, disk], {})),
    ]  # fmt: skip


def timed(arguments: list[object], environment: dict[str, str]) -> tuple[float, float, float, str]:
    """Elapsed seconds, processor seconds, peak megabytes, and what it printed."""
    began = time.monotonic()
    with subprocess.Popen([sys.executable, *map(str, arguments)], env=environment, stdout=subprocess.PIPE) as process:
        printed = process.stdout.read().decode() if process.stdout else ""
        _, status, used = os.wait4(process.pid, 0)
    assert not status, f"{arguments} failed"
    return time.monotonic() - began, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6, printed


def report(size: str, step: Step, environment: dict[str, str], *, python: bool) -> None:
    if python:
        printed = timed(["-c", _CALL, json.dumps(step.call, default=str)], environment)[3]
        print(f"{size:5}{step.name:13} Python  {'':18} {float(printed):7.2f} s of CPU", flush=True)
    else:
        elapsed_s, cpu_s, megabytes, _ = timed(["-m", "edge", *step.command], environment)
        print(f"{size:5}{step.name:13} command {elapsed_s:7.2f} s elapsed, {cpu_s:7.2f} s of CPU, {megabytes:.0f} MB")
    sys.stdout.flush()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", default="one,many,long")
    parser.add_argument("--only", default="", help="the names of some steps")
    parser.add_argument("--by", default="command,python")
    parser.add_argument("--speech", type=Path, default=Path("../shared/corpora"))
    args = parser.parse_args()
    scratch, only = args.folder / "scratch", set(filter(None, args.only.split(",")))
    for size in args.sizes.split(","):
        sounds, project = args.folder / f"{size}-sounds", args.folder / size
        if not sounds.exists():
            with ProcessPoolExecutor(1) as other:  # A command's peak memory starts from its parent's.
                other.submit(make_sounds, size, sounds, args.speech).result()
        for way in args.by.split(","):
            (scratch / "disk").mkdir(parents=True, exist_ok=True)
            (scratch / "in.raw").write_bytes(in_24_bits(babble(3)))
            soundfile.write(scratch / "word.wav", babble(1, 1, RATE_HZ), RATE_HZ)
            environment = os.environ | alsa_config(scratch, scratch / "in.raw") | {"OPENBLAS_NUM_THREADS": "1"}
            if not project.exists():
                whole = ["import", project, sounds, "--speaker", "Ana", "--consent", "audio"]
                report(size, Step("import all", whole, ("", [], {})), environment, python=False)
            for step in steps(project, scratch, _next_number(project)):
                if not only or step.name in only:
                    report(size, step, environment, python=way == "python")
            shutil.rmtree(scratch)


def _next_number(folder: Path) -> int:
    with Project(folder) as project, project.writing():
        return project.next_number()


if __name__ == "__main__":
    main()
