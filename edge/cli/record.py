import argparse
import sys
from contextlib import closing
from pathlib import Path

from edge.cli.files import report
from edge.cli.projects import add_project_argument, add_take_arguments, stop_on_signals


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_argument(parser)
    parser.add_argument(
        "--device", metavar="NAME", help="an ALSA device, or part of a card's name (default: the first)"
    )
    parser.add_argument("--seconds", type=float, metavar="N", help="stop after this long (default: at Ctrl-C)")
    add_take_arguments(parser)
    parser.add_argument("--gloss", "--prompt", default="", metavar="TEXT", help="what is being recorded")
    parser.add_argument("--rate", type=int, metavar="HZ", help="up to 96000 (default: 48000)")
    parser.add_argument("--channels", type=int, metavar="N", help="1 (default) or 2")
    parser.add_argument("--format", metavar="NAME", help="S24_3LE (default), S24_LE, S32_LE or S16_LE")
    parser.add_argument("--gain", type=int, metavar="PERCENT", help="the card's capture gain (default: as it is)")
    parser.add_argument("--exactness", type=int, metavar="N", help="the highest level for live analysis (default: 2)")
    parser.add_argument("--timings", type=Path, metavar="TSV", help="log each stage's time here, with a plot beside it")


def run(args: argparse.Namespace) -> int:
    stop, hurry = stop_on_signals()
    from edge.cli.terminal import Terminal
    from edge.jobs.record import record
    from edge.recorder.project import TAKES

    names = "device", "seconds", "consent", "gloss", "channels", "format", "gain", "method", "language", "exactness"
    options = {name: getattr(args, name) for name in (*names, "timings")}
    options |= {"speakers": args.speaker, "rate_hz": args.rate, "settings_file": args.settings}
    with closing(Terminal()) as terminal:
        result = record(args.project, watch=terminal, stop=stop, hurry=hurry, **options)
    for take in result.takes:
        print(f"Saved {args.project / TAKES / take.stem}.wav: {take.duration_s:.1f} s, {take.rate_hz} Hz/{take.bits}")
        if take.clipped:
            print(f"warning: clipping in take {take.number}: {take.clipped} samples; lower the gain", file=sys.stderr)
    return report([], result.errors)
