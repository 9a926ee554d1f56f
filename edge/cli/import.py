import argparse
from pathlib import Path

from edge.cli.files import report
from edge.cli.projects import add_project_argument, add_take_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_argument(parser)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="sounds, TextGrids, ELAN files, or folders")
    add_take_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from edge.jobs.import_files import import_files

    options = {"consent": args.consent, "method": args.method, "language": args.language}
    result = import_files(
        args.project, args.files, speakers=args.speaker, settings_file=args.settings, progress=True, **options
    )
    for path, take in result.known:
        print(f"{path} is already take {take.number}")
    print(f"Added {len(result.added)} takes ({sum(take.duration_s for take in result.added):,.1f} s) to {args.project}")
    for path, take, changes in result.corrected:
        if changes:
            print(f"{path}: {changes} changes to take {take.number}")
    if result.corrected:
        print(
            f"Read back {len(result.corrected)} annotation files, with {sum(n for *_, n in result.corrected)} changes"
        )
    return report(result.notes, result.errors)
