"""Compares a stock model's predictions with those of transformers on PyTorch, in float32.

PYTHONPATH=.venv/torch python -m benchmarks.stock_parity deepset/roberta-base-squad2 dev-v1.1.json
"""

import argparse
import json

import torch
import transformers

import numeracy_jax
from numeracy_jax.data.questions import QUESTIONS
from numeracy_jax.tasks.jem.decoding import LONGEST_ANSWER


def compare_readers(name, ours, questions):
    model = transformers.AutoModelForQuestionAnswering.from_pretrained(name)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    same, gaps = [], []
    records = [{"question": each.question, "context": each.context} for each in questions]
    for record, found in zip(records, ours(records), strict=True):
        given = tokenizer(*record.values(), return_tensors="pt", return_offsets_mapping=True)
        offsets = given.pop("offset_mapping")[0]
        if len(offsets) > ours.task.settings.max_length:  # our windows are cut elsewhere
            continue
        allowed = [0, *(at for at, side in enumerate(given.sequence_ids()) if side == 1)]
        outputs = model(**given)
        starts, ends = (
            outputs[key][0, allowed].softmax(0) for key in ("start_logits", "end_logits")
        )
        spans = torch.outer(starts[1:], ends[1:]).triu().tril(LONGEST_ANSWER - 1)
        first, last = (allowed[1 + at] for at in divmod(int(spans.argmax()), len(spans)))
        answer = record["context"][offsets[first, 0] : offsets[last, 1]].strip()
        if starts[0] * ends[0] > spans.max():
            answer = None
        same.append(answer == found["answer"])
        if not same[-1]:
            print(f"theirs {answer!r}, ours {found['answer']!r}")
        elif answer:
            gaps.append(abs(float(spans.max()) - found["score"]))
    return {"questions": len(same), "same": sum(same), "largest_score_gap": max(gaps)}


def compare_taggers(name, ours, questions):
    pipeline = transformers.pipeline("ner", name, aggregation_strategy="first")
    texts = list(dict.fromkeys(each.context for each in questions))
    counts = {"texts": len(texts), "theirs": 0, "ours": 0, "same": 0}
    for text, found in zip(texts, ours(texts), strict=True):
        theirs = {(each["start"], each["end"], each["entity_group"]) for each in pipeline(text)}
        mine = {(each["start"], each["end"], each["type"]) for each in found["entities"]}
        for key, entities in {"theirs": theirs, "ours": mine, "same": theirs & mine}.items():
            counts[key] += len(entities)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("questions", help="in SQuAD's layout")
    parser.add_argument("--every", type=int, default=20, help="take every Nth question")
    flags = parser.parse_args()
    ours = numeracy_jax.load(flags.model, "float32")
    compare = compare_taggers if ours.task.is_tagger else compare_readers
    with torch.no_grad():
        questions = QUESTIONS.records(flags.questions)[:: flags.every]
        print(json.dumps(compare(flags.model, ours, questions)))


if __name__ == "__main__":
    main()
