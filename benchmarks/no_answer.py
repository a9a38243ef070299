"""How well a reader tells a question's own paragraph from another.

    python -m benchmarks.no_answer MODEL SQUAD_FOLDER [--split=test]

Each question is asked again of a neighbouring paragraph, and of one from anywhere in the split.
"""

import argparse
import json

import numeracy_jax
from numeracy_jax.tasks.jem.metrics import score_abstention
from numeracy_jax.tasks.jem.mismatches import mismatches


def measure(model: str, path: str, split: str) -> dict:
    reader = numeracy_jax.load(model)

    def ask(questions: list) -> list:
        return reader([{"question": q.question, "context": q.context} for q in questions])

    questions = reader.task.corpus.records(path, split)
    answers, scores = ask(questions), {}
    for name, near_share in (("neighbouring", 1.0), ("anywhere", 0.0)):
        paired = mismatches(questions, 1.0, near_share)
        scores[name] = score_abstention(questions + paired, answers + ask(paired))
    return scores


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("path")
    parser.add_argument("--split", default="test")
    print(json.dumps(measure(**vars(parser.parse_args())), indent=2))
