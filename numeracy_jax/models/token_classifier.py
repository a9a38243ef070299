"""A class for each token that is read. Its layer bears the name that transformers gives it."""

import flax.linen as nn

from numeracy_jax.models.batch import Batch, Outputs
from numeracy_jax.models.encoder import Encoder, EncoderConfig, HeadTransform
from numeracy_jax.models.layers import Dense


class TokenClassifier(nn.Module):
    config: EncoderConfig
    classes: int

    @nn.compact
    def __call__(self, batch: Batch) -> Outputs:
        hidden = Encoder(self.config, name="encoder")(batch.tokens, batch.reads)
        hidden = HeadTransform(self.config, name="head")(hidden)
        return {"logits": Dense(self.classes, name="classifier")(hidden)}
