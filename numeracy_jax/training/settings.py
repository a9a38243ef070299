"""How a model is trained: the `train` section of every config."""

import dataclasses
from typing import Annotated

from msgspec import Meta

Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(gt=0)]
Amount = Annotated[float, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, lt=1)]


@dataclasses.dataclass(frozen=True)
class TrainSettings:
    epochs: Positive = 3
    pretrain_epochs: Count = 1  # over the pretraining data, before the others
    max_steps: Count = 0  # ends the schedule early; 0 for no limit
    batch_size: Positive = 32  # the mean number of examples in a step, over all devices
    accumulation: Positive = 1  # takes each batch in this many parts, to save memory
    learning_rate: Amount = 1.5e-4
    head_rate_factor: Amount = 1.0  # how much faster the weights outside the encoder learn
    warmup: Share = 0.1  # of the steps; the rate then falls linearly to zero
    weight_decay: Amount = 0.01
    clip_norm: Annotated[float, Meta(gt=0)] = 1.0
    dropout: Share = 0.1
    attention_dropout: Share = 0.0  # more than 0 rules out fused attention on a GPU
    evaluate_every: Count = 0  # steps; 0 for after each epoch
    checkpoint_every: Count = 0  # steps; 0 to go by checkpoint_seconds
    checkpoint_seconds: Annotated[float, Meta(gt=0)] = 120.0
    log_every: Positive = 10
