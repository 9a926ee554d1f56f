import argparse
import sys
from pathlib import Path

from edge.cli.projects import add_project_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_argument(parser)
    parser.add_argument("disk", type=Path, metavar="DIR", help="a USB stick or another disk; it gets a folder")


def run(args: argparse.Namespace) -> int:
    from edge.jobs.backup import backup

    result = backup(args.project, args.disk)
    print(f"{result.takes} take{'s' * (result.takes != 1)} checked in {result.folder}.", *result.notes)
    for error in result.errors:
        print(f"phonotome: {error}", file=sys.stderr)
    return int(bool(result.errors))
