"""`scene-describer train grammar`."""

import argparse
from pathlib import Path

from scene_describer.core.errors import InputError
from scene_describer.language.grammar import save_grammar
from scene_describer.research.datasets.corpus import HELD_OUT_SPLITS, read_sentences
from scene_describer.research.training.grammar.parsing import DEFAULT_PARSER, parse
from scene_describer.research.training.grammar.templates import (
    MIN_RELATION,
    MIN_TEMPLATE,
    learn_grammar,
    learned_templates,
    measure_coverage,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", type=Path, help="text or JSON Lines files, or folders of them")
    parser.add_argument("--output", type=Path, default=Path("grammar.txt"), help="default: %(default)s")
    parser.add_argument(
        "--min-template", type=int, default=MIN_TEMPLATE, help="drop rarer templates (default: %(default)s)"
    )
    parser.add_argument(
        "--min-relation", type=int, default=MIN_RELATION, help="drop rarer relations (default: %(default)s)"
    )
    parser.add_argument("--parser", default=DEFAULT_PARSER, help="spaCy model, by name or folder")


def run(arguments: argparse.Namespace) -> None:
    output = arguments.output
    if output.is_dir() or not output.parent.is_dir():
        raise InputError(f"cannot write {output}: give a file in a folder that exists")
    if output.resolve() in [path.resolve() for path in arguments.text]:
        raise InputError(f"{output} is the text to learn from: give another --output")
    sentences = read_sentences(arguments.text)
    if not sentences:
        raise InputError(f"no training sentences in {', '.join(map(str, arguments.text))}")
    grammar = learn_grammar(
        parse(sentences, arguments.parser), arguments.min_template, arguments.min_relation
    )
    learned = learned_templates(grammar)
    if not learned:
        raise InputError(
            f"no template is frequent enough in {len(sentences)} sentences: "
            "give more text, or lower --min-template and --min-relation"
        )
    summary = (
        f"{len(learned)} templates for {len({relation for relation, _ in learned})} relations, "
        f"learned from {len(sentences)} sentences"
    )
    save_grammar(grammar, output, f"{summary} by `scene-describer train grammar`.")
    print(f"{output}: {summary}")
    if held_out := read_sentences(arguments.text, HELD_OUT_SPLITS):
        coverage = measure_coverage(grammar, parse(held_out, arguments.parser))
        print(f"Of {coverage.sentences} held-out sentences:")
        for label, count in (
            ("have a semantic tree", coverage.with_tree),
            ("have a learned sentence template", coverage.by_sentence_template),
            ("are made of learned templates throughout", coverage.by_all_templates),
        ):
            print(f"  {count:6} {count / coverage.sentences:6.1%}  {label}")
