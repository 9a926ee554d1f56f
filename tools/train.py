"""Trains the bundled weights and writes them into the package: python -m tools.train

Needs the `train` extra, Debian's espeak-ng and festvox-ru, and the corpora in ../shared. Checkpoints go to .cache.
"""

import argparse

import torch

from tools.referee import score
from tools.training.corpora import CORPORA
from tools.training.phone_rounds import ROUNDS, train_phones
from tools.training.voice_rounds import ABLATION_STEPS, leave_speakers_out, train_voice

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "what", nargs="?", default="all", choices=["all", "phones", "voice", "creak-folds", "creak-heads"]
    )
    parser.add_argument(
        "--rounds", type=int, default=len(ROUNDS), help="stop early; only the last two have the tuning languages"
    )
    parser.add_argument("--no-relabel", action="store_true", help="leave out the second level of alignment")
    args = parser.parse_args()
    torch.manual_seed(0)
    if args.what in ("all", "phones"):
        train_phones(args.rounds, relabel=not args.no_relabel)
    if args.what in ("all", "voice"):
        train_voice()
    if args.what == "creak-folds":
        print(score("creak", CORPORA / "creak", leave_speakers_out()))
    if args.what == "creak-heads":
        for heads in [("creak",), ("creak", "voicing"), ("creak", "pitch"), ("creak", "voicing", "pitch")]:
            print(heads, score("creak", CORPORA / "creak", leave_speakers_out(heads, ABLATION_STEPS)))
