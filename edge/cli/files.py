"""What the commands that read sound files share."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path


def add_file_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("audio", nargs="+", type=Path, metavar="AUDIO", help="sound files, or folders of them")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="the folder for the results")
    parser.add_argument("--channel", type=int, metavar="N", help="hear only this channel, from 1 (default: all)")
    parser.add_argument("--jobs", type=int, metavar="N", help="cores to use (default: all)")
    parser.add_argument("--settings", type=Path, metavar="FILE", help="settings (default: ./phonotome.toml, if any)")


def report(notes: Iterable[str], errors: list[str]) -> int:
    """Tell the user, and give the exit status."""
    for line in [*(f"note: {note}" for note in notes), *(f"phonotome: {error}" for error in errors)]:
        print(line, file=sys.stderr)
    return 1 if errors else 0
