import argparse
from pathlib import Path

from edge.cli.projects import add_settings_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", nargs="?", type=Path, metavar="PROJECT", help="check this project and its disk too")
    parser.add_argument("--device", metavar="NAME", help="the microphone (default: as for record)")
    parser.add_argument("--broker", metavar="URL", help="mqtt[s]://HOST:PORT (default: the enrolled one)")
    add_settings_argument(parser)


def run(args: argparse.Namespace) -> int:
    from edge.jobs.doctor import doctor

    failed = False
    for check in doctor(args.project, device=args.device, broker=args.broker, settings_file=args.settings):
        print(f"{check.verdict:8}{check.name}: {check.text}", flush=True)
        failed |= check.verdict == "failed"
    return int(failed)
