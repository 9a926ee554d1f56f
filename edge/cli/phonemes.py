"""Find which sounds of a word list contrast, and what to record next."""

import argparse
import sys
from pathlib import Path

_SHOWN_PAIRS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "wordlist",
        type=Path,
        metavar="WORDLIST",
        help="a table with the columns gloss and form (TSV, CSV, xlsx, CLDF), a LIFT file, TextGrids, or a project",
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="the folder for the results")
    for option, meaning in [("--join", "one segment each, such as mb,ai"), ("--split", "several segments, such as ts")]:
        parser.add_argument(
            option,
            action="extend",
            type=lambda text: text.replace(",", " ").split(),
            default=[],
            metavar="IPA",
            help=f"sequences to take as {meaning}",
        )
    parser.add_argument("--language", metavar="ID", help="the language to take from a CLDF table that has several")
    parser.add_argument("--tier", metavar="NAME", help="the phone tier of the TextGrids (default: phones)")
    parser.add_argument("--prompts", type=int, default=40, metavar="N", help="the most words to propose (default: 40)")
    parser.add_argument("--guesses", action="store_true", help="of a project, take the machine's phones too")


def run(args: argparse.Namespace) -> int:
    from edge.jobs.phonemes import PAIRS, PROMPTS, REPORT, phonemes

    result = phonemes(
        args.wordlist,
        args.output,
        join=args.join,
        split=args.split,
        language=args.language,
        tier=args.tier,
        prompts=args.prompts,
        guesses=args.guesses,
    )
    lexicon = result.analysis.lexicon
    words = sum(map(len, lexicon.meanings))
    print(f"{words:,} words, {len(lexicon.sounds)} phones and tones. The likeliest allophones:")
    for case in result.analysis.suspects[:_SHOWN_PAIRS]:
        pair = f"[{lexicon.sounds[case.restricted].symbol}] and [{lexicon.sounds[case.elsewhere].symbol}]"
        print(f"{case.score:5.0%}  {case.rule or pair}")
    print(f"Wrote {args.output / REPORT}, with {PAIRS} and {PROMPTS} beside it.")
    if not any(word.gloss for words in lexicon.meanings for word in words):
        print("No gloss column or tier was found, so each form counts as a different word.", file=sys.stderr)
    if result.missing_audio:
        print(f"Recordings not found: {len(result.missing_audio)}, such as {result.missing_audio[0]}", file=sys.stderr)
    for problem in result.problems:
        print(problem, file=sys.stderr)
    if result.problems:
        print(f"Rows left out of the analysis: {len(result.problems)}. Correct them and run again.", file=sys.stderr)
    return 1 if result.problems else 0
