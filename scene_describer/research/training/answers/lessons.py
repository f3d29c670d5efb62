"""From human questions about parsed scenes to a Ranker."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.language.dialogue.evidence import gather
from scene_describer.language.dialogue.lexicon import lexicon_for
from scene_describer.language.dialogue.query import Intent
from scene_describer.language.dialogue.ranker import Ranker
from scene_describer.language.dialogue.situation import Grounding, Situation
from scene_describer.language.dialogue.understanding import interpreter_for
from scene_describer.language.dialogue.wording import answer_word
from scene_describer.research.evaluation.answers import Question, ask_all
from scene_describer.research.training.answers.training import Example, build_vocabulary, fit

FOLDS = 5

_log = logging.getLogger(__name__)


def learn_ranker(questions: Sequence[Question], *, coverage: float, epochs: int, seed: int) -> Ranker:
    """`coverage` is the share of questions to answer."""
    rooms = np.unique([question.room for question in questions], return_inverse=True)[1]
    if rooms.max() + 1 < FOLDS:
        raise InputError(f"training needs questions about at least {FOLDS} rooms")
    folds = np.random.default_rng(seed).permutation(rooms.max() + 1)[rooms] % FOLDS
    examples = list(make_examples(questions))
    vocabulary = build_vocabulary(examples)
    ranker = Ranker(vocabulary, fit(examples, vocabulary, folds, epochs, seed), threshold=0.0)
    return replace(ranker, threshold=_threshold(ranker, questions, folds, coverage))


def make_examples(questions: Sequence[Question]) -> Iterator[Example]:
    parser = interpreter_for(lexicon_for(()))
    for _, grouped in groupby(questions, key=lambda question: question.graph.scene.frame):
        about_one_frame = list(grouped)
        situation = Situation(about_one_frame[0].graph)
        for question in about_one_frame:
            query = parser.parse(question.text)
            evidence = gather(query, Grounding(situation, situation.sure))
            words = evidence.names
            if query.kind not in (Intent.COLOR, Intent.COUNT):
                words = tuple(answer_word(situation.objects[index]) for index in evidence.indices)
            yield Example(evidence, ",".join(sorted(question.answers)), words)


def _threshold(ranker: Ranker, questions: Sequence[Question], folds: Array, coverage: float) -> float:
    """Each question is put to the one network that has not seen its room."""
    outcomes, withheld = [], []
    for fold in range(FOLDS):
        alone = replace(ranker, weights={name: values[[fold]] for name, values in ranker.weights.items()})
        held_out = [question for question, own in zip(questions, folds, strict=True) if own == fold]
        answered = [one for one in ask_all(held_out, alone, guess=False) if one.answer.answers]
        outcomes += answered
        strictest = ask_all((one.question for one in answered), replace(alone, threshold=2.0), guess=False)
        withheld += [not one.answer.answers for one in strictest]
    chances = np.where(withheld, [one.answer.confidence for one in outcomes], 1.0)
    kept = np.argsort(-chances)[: round(coverage * len(questions))]
    if not len(kept):
        return 0.0
    right = np.mean([outcomes[index].right for index in kept])
    _log.info(
        "On held-out rooms, %.1f%% are answered, %.1f%% rightly.",
        100 * len(kept) / len(questions),
        100 * right,
    )
    return float(chances[kept[-1]])
