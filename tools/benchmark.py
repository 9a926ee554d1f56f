"""Speed beside the peers, in one run on one core; and memory: python -m tools.benchmark [--minutes 60] [--memory]

Needs the `bench` extra. Times are processor time, the best of three, with imports left out on both sides.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import deque
from functools import partial
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import librosa
import numpy as np
import parselmouth
import soundfile

import edge
from edge.dsp.bank import DesaBank
from edge.dsp.design import design_bank
from edge.dsp.gateway import vector_path
from tools import reference

CORPORA = Path("../shared/corpora")
LINEAR = design_bank("linear", 80, 4, 16000)
PEER_SAMPLES = 16000 * 120  # The slowest peers hear two minutes, and their time is scaled.


def real_speech(path, minutes):
    """Common Voice sentences end to end, from the start again if need be."""
    clips = sorted((CORPORA / "commonvoice").rglob("*.opus"))[::7]
    speech = [soundfile.read(clip, dtype="float32")[0] for clip in clips[: 15 * min(minutes, 60)]]
    once = np.resize(np.concatenate(speech), 16000 * 60 * min(minutes, 60))
    with soundfile.SoundFile(path, "w", 16000, 1, "PCM_16") as file:
        for _ in range(max(1, minutes // 60)):
            file.write(once)
    return path


def best_s(work, times=3):
    def once():
        began = time.process_time()
        work()
        return time.process_time() - began

    return min(once() for _ in range(times))


def at_16_khz(path):
    samples = librosa.load(path, sr=16000)[0]
    return samples[: len(samples) // 160 * 160]


PEERS = {
    "librosa": lambda path: librosa.onset.onset_detect(y=librosa.load(path)[0]),
    "librosa, own rate": lambda path: librosa.onset.onset_detect(
        **dict(zip(("y", "sr"), librosa.load(path, sr=None), strict=True))
    ),
    "librosa, 10 ms": lambda path: librosa.onset.onset_detect(y=at_16_khz(path), sr=16000, hop_length=160),
    "Praat pitch": lambda path: parselmouth.Sound(str(path)).to_pitch(),
    "Praat pitch, formants": lambda path: ((sound := parselmouth.Sound(str(path))).to_pitch(), sound.to_formant_burg()),
    "scipy": lambda path: reference.band_estimates(LINEAR, at_16_khz(path).astype(float), 160),
}
SLOW = ("Praat pitch", "Praat pitch, formants", "scipy")
JOBS = [
    ({"exactness": 0}, ["librosa", "librosa, own rate", "librosa, 10 ms"]),
    ({"tiers": "clusters"}, ["librosa", "librosa, own rate", "librosa, 10 ms"]),
    ({"tiers": "pitch"}, ["Praat pitch"]),
    ({}, ["Praat pitch, formants"]),
    ({"method": "paper"}, ["scipy"]),
]


def seconds_of(paths):
    return sum(soundfile.info(path).duration for path in paths)


def compare(title, paths, sample, scratch):
    def ours(options):
        edge.segment(paths, tempfile.mkdtemp(dir=scratch), jobs=1, **options)

    def speed(work, heard):
        return seconds_of(heard) / best_s(work)

    print(f"\n{title}, in multiples of real time")
    peers = {}
    for name, peer in PEERS.items():
        heard = sample if name in SLOW else paths
        peers[name] = speed(lambda peer=peer, heard=heard: deque(map(peer, heard), 0), heard)
    for options, names in JOBS:
        own = speed(partial(ours, options), paths)
        print(
            f"  {options or 'all tiers'!s:24}{own:6.0f}  ",
            "; ".join(f"{own / peers[n]:.1f} x {n} ({peers[n]:.0f})" for n in names),
        )
    return peers


def kernel(path, scipy_speed):
    samples = at_16_khz(path)
    bank = DesaBank(LINEAR, 160)
    own = (
        len(samples)
        / 16000
        / best_s(
            lambda: [bank.push(block).energy[:1].copy() for block in np.array_split(samples, len(samples) // 80000)]
        )
    )
    print(f"  {'paper kernel':24}{own:6.0f}   {own / scipy_speed:.1f} x scipy")


def command(*arguments):
    """Processor seconds, and peak megabytes."""
    # A small go-between, since a forked child starts with its parent's peak.
    script = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True, capture_output=True)\n"
    script += "u = r.getrusage(r.RUSAGE_CHILDREN); print(u.ru_utime + u.ru_stime, u.ru_maxrss / 1024)"
    return [
        *map(
            float, subprocess.check_output([sys.executable, "-c", script, sys.executable, *map(str, arguments)]).split()
        )
    ]


def commands(path, scratch, minutes):
    print(f"\nThe command on {minutes} minutes, start-up included")
    for options in ["--exactness 0", "--tiers clusters", "--method paper", "--tiers pitch", ""]:
        seconds, megabytes = command("-m", "edge", "segment", path, "-o", scratch / "out", *options.split())
        print(f"  {options or 'all tiers':20}{60 * minutes / seconds:6.0f} x real time {megabytes:5.0f} MB", flush=True)
        shutil.rmtree(scratch / "out")


def start_up(word, scratch):
    numpy_s = min(command("-c", "import numpy")[0] for _ in range(9))
    for options in ["--tiers clusters", ""]:
        own_s = min(
            command("-m", "edge", "segment", word, "-o", scratch / "word", *options.split())[0] for _ in range(9)
        )
        print(f"One word, {options or 'all tiers'}: {1000 * own_s:.0f} ms, {own_s / numpy_s:.1f} x importing numpy")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=60)
    parser.add_argument("--memory", action="store_true", help="only run the command, for its memory; try 600 minutes")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        long, words = real_speech(scratch / "long.wav", args.minutes), sorted((CORPORA / "voxangeles").rglob("*.flac"))
        if not args.memory:
            print(vector_path(), "kernels")
            soundfile.write(scratch / "part.wav", soundfile.read(long, PEER_SAMPLES)[0], 16000)
            kernel(
                long,
                compare(f"{args.minutes} minutes of WAV at 16 kHz", [long], [scratch / "part.wav"], scratch)["scipy"],
            )
            compare(f"{len(words)} words of FLAC at 44.1 kHz", words, words[::20], scratch)
            start_up(words[0], scratch)
        commands(long, scratch, args.minutes)
