import argparse
import json
from pathlib import Path

from edge.cli.files import report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", type=Path, metavar="GOLD", help="your TextGrids: a folder or a file")
    parser.add_argument("output", type=Path, metavar="OUT", help="the TextGrids to score, under the same names")
    parser.add_argument("--tier", metavar="NAME", help="the tier to score (default: clusters, or else phones)")
    parser.add_argument("--gold-tier", metavar="NAME", help="your tier (default: phones, or the only one)")
    parser.add_argument("--tolerance-ms", type=float, default=20, metavar="N", help="for a boundary (default: 20)")
    parser.add_argument("--confusions", action="store_true", help="show the labels that cover each of your phones")
    parser.add_argument("--json", action="store_true", help="print scores and confusions as JSON")


def run(args: argparse.Namespace) -> int:
    from edge.jobs.evaluate import evaluate

    result = evaluate(
        args.gold, args.output, tier=args.tier, gold_tier=args.gold_tier, tolerance_s=args.tolerance_ms / 1e3
    )
    if args.json:
        print(json.dumps({**result.scores, "files": result.files, "confusions": result.confusions}, ensure_ascii=False))
    else:
        for name, score in result.scores.items():
            print(f"{name:<13}{score:6.1f}")
        for phone, labels in result.confusions.items() if args.confusions else []:
            print(f"\n{phone}", *(f"  {share:6.2f}%  {label or '(silence)'}" for label, share in labels), sep="\n")
    missing = result.missing
    return report(
        [], [f"{len(missing)} files have no output and scored as empty, such as {missing[0]}"] if missing else []
    )
