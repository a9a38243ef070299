"""The peer's side of benchmarks.speed: Hugging Face on PyTorch, given our tokenised examples."""

import json
import pathlib
import random
import sys
import tempfile
import time

import safetensors.torch
import torch
import transformers

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
WAYS = {  # bfloat16 (with SDPA, fused Adam and dynamic padding), length grouping, torch.compile
    "stock": (False, False, False),
    "eager": (True, False, False),
    "grouped": (True, True, False),
    "compiled": (True, True, True),
}


class Model(torch.nn.Module):
    def __init__(self, encoder: str, classes: int, attention: str, attention_dropout: float):
        super().__init__()
        config = transformers.AutoConfig.from_pretrained(encoder)
        config.attention_probs_dropout_prob = attention_dropout  # BERT's name
        config.attention_dropout = attention_dropout  # and DistilBERT's
        self.encoder = transformers.AutoModel.from_pretrained(
            encoder, config=config, attn_implementation=attention
        )
        self.encoder.pooler = None
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, classes)

    def forward(self, ids, mask, reads):
        hidden = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        return self.head(hidden.take_along_dim(reads[..., None], 1))


def collate(examples: list, length: int):
    most_reads = max(len(reads) for _, reads in examples)
    slots = length if most_reads > 8 else 8 if DEVICE == "cuda" else most_reads

    def padded(rows, width: int, filler: int = 0):
        rows = [row + [filler] * (width - len(row)) for row in rows]
        return torch.tensor(rows, pin_memory=DEVICE == "cuda")

    ids, reads = zip(*examples, strict=True)
    mask = padded([[1] * len(row) for row in ids], length)
    # Which label a read has makes no difference to the time.
    labels = padded([[read % 2 for read in row] for row in reads], slots, -100)
    return padded(ids, length), mask, padded(reads, slots), labels


def main(job: dict) -> dict:
    data = json.loads(pathlib.Path(job["examples"]).read_text())
    is_fast, is_grouped, is_compiled = WAYS[job["way"]]
    is_training, size = job["work"] == "train", job["batch_size"]
    examples, is_half = data[job["work"]], is_fast and data["dtype"] == "bfloat16"
    if not is_training and DEVICE == "cuda":  # as many tokens a batch as our runner takes
        size = max(size, 16384 * len(examples) // sum(len(ids) for ids, _ in examples))
    random.Random(0).shuffle(examples)
    if is_grouped:
        examples.sort(key=lambda example: len(example[0]))
    batches = [examples[start : start + size] for start in range(0, len(examples), size)]
    random.Random(0).shuffle(batches)

    attention = "sdpa" if is_fast else "eager"
    model = Model(job["encoder"], data["classes"], attention, data["attention_dropout"])
    model.to(DEVICE, torch.bfloat16 if is_half and not is_training else torch.float32)
    optimizer = torch.optim.AdamW(model.train(is_training).parameters(), 1e-4, fused=is_fast)
    has_graphs = is_compiled and DEVICE == "cuda"
    mode = "reduce-overhead" if has_graphs else None
    forward = torch.compile(model, mode=mode, dynamic=True) if is_compiled else model
    granule = 16 if has_graphs else 1  # a CUDA graph has one shape

    def padded_length(batch: list) -> int:
        longest = max(len(ids) for ids, _ in batch)
        return longest + -longest % granule if is_fast else max(longest, data["max_length"])

    # Up front, as a data loader's workers would hide it.
    batches = [collate(batch, padded_length(batch)) for batch in batches]

    def step(batch: list) -> None:
        *inputs, labels = (tensor.to(DEVICE, non_blocking=True) for tensor in batch)
        if not is_training:
            with torch.inference_mode():
                forward(*inputs).float().to("cpu", non_blocking=True)
            return
        with torch.autocast(DEVICE, torch.bfloat16, enabled=is_half):
            logits = forward(*inputs)
        torch.nn.functional.cross_entropy(logits.flatten(0, 1).float(), labels.flatten()).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()

    def seconds(some: list) -> float:
        began = time.perf_counter()
        for batch in some:
            step(batch)
        if DEVICE == "cuda":
            torch.cuda.synchronize()
        return time.perf_counter() - began

    # A first pass meets every shape, so it is the job; a second gives the steady rate.
    seconds(batches)
    if is_training:
        with tempfile.NamedTemporaryFile() as file:
            safetensors.torch.save_model(model, file.name)
    again = batches if is_fast else batches[: max(2, len(batches) // 4)]
    recording = seconds(again) if has_graphs else 0  # a graph is recorded on its second use
    steady = seconds(again)
    tokens = sum(int(mask.sum()) for _, mask, _, _ in again)
    memory = {"megabytes": torch.cuda.max_memory_allocated() / 2**20} if DEVICE == "cuda" else {}
    return {"tokens_per_second": tokens / steady, "extra_seconds": recording + steady, **memory}


if __name__ == "__main__":
    print(json.dumps(main(json.loads(sys.argv[1]))))
