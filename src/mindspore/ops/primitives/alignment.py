"""Losses over the alignments of sequences, and decoding."""

from __future__ import annotations

from typing import Any

from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.base import check
from sporeling.lib import creation, ctc, decoding, losses


class CTCLoss(Primitive):
    """The CTC loss of (time, batch, classes) logits whose last class is the blank, and its gradient."""

    def __init__(
        self,
        preprocess_collapse_repeated: bool = False,
        ctc_merge_repeated: bool = True,
        ignore_longer_outputs_than_inputs: bool = False,
    ) -> None:
        op = self.name
        self.preprocess_collapse_repeated = check.boolean(
            op, "preprocess_collapse_repeated", preprocess_collapse_repeated
        )
        self.ctc_merge_repeated = check.boolean(op, "ctc_merge_repeated", ctc_merge_repeated)
        self.ignore_longer_outputs_than_inputs = check.boolean(
            op, "ignore_longer_outputs_than_inputs", ignore_longer_outputs_than_inputs
        )

    def __call__(
        self, x: Tensor, labels_indices: Tensor, labels_values: Tensor, sequence_length: Tensor
    ) -> tuple[Tensor, Tensor]:
        settings = self.preprocess_collapse_repeated, self.ctc_merge_repeated, self.ignore_longer_outputs_than_inputs
        return ctc.sparse_ctc_loss(x, labels_indices, labels_values, sequence_length, *settings)


class _Temporal(Primitive):
    def __init__(self, blank: int = 0, reduction: str = "none", zero_infinity: bool = False) -> None:
        self.blank = check.integer(self.name, "blank", blank, 0)
        self.reduction = check.choice(self.name, "reduction", reduction, losses.REDUCTIONS)
        self.zero_infinity = check.boolean(self.name, "zero_infinity", zero_infinity)


class CTCLossV2(_Temporal):
    """The CTC loss of (time, batch, classes) log-probabilities and padded targets, and its forward variables."""

    def __call__(
        self, log_probs: Tensor, targets: Tensor, input_lengths: Any, target_lengths: Any
    ) -> tuple[Tensor, Tensor]:
        settings = self.blank, self.reduction, self.zero_infinity
        return ctc.ctc_loss(log_probs, targets, input_lengths, target_lengths, *settings)


class CTCLossV2Grad(_Temporal):
    """The gradient of the unreduced `CTCLossV2`, for the logits whose log-softmax is `log_probs`."""

    def __call__(
        self,
        grad_out: Tensor,
        log_probs: Tensor,
        targets: Tensor,
        input_lengths: Any,
        target_lengths: Any,
        neg_log_likelihood: Tensor,
        log_alpha: Tensor,
    ) -> Tensor:
        check.choice(self.name, "reduction", self.reduction, ["none"])
        steps: Tensor = creation.as_tensor(input_lengths)
        counts: Tensor = creation.as_tensor(target_lengths)
        return ctc.ctc_logits_gradient(log_probs, grad_out, targets, steps, counts, self.blank)


class CTCGreedyDecoder(Primitive):
    """Takes the best class at each step and drops the blanks. Returns the sparse labels, and their negated scores."""

    def __init__(self, merge_repeated: bool = True) -> None:
        self.merge_repeated = check.boolean(self.name, "merge_repeated", merge_repeated)

    def __call__(self, inputs: Tensor, sequence_length: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        return ctc.greedy_decode(inputs, sequence_length, self.merge_repeated)


class RNNTLoss(Primitive):
    """The transducer loss of (batch, time, labels + 1, classes) logits, and its gradient."""

    def __init__(self, blank_label: int = 0) -> None:
        self.blank_label = check.integer(self.name, "blank_label", blank_label, 0)

    def __call__(
        self, acts: Tensor, labels: Tensor, input_lengths: Tensor, label_lengths: Tensor
    ) -> tuple[Tensor, Tensor]:
        return ctc.rnnt_loss(acts, labels, input_lengths, label_lengths, self.blank_label)


class NoRepeatNGram(Primitive):
    """Gives the lowest finite score to each token that would repeat a run of `ngram_size` tokens in `state_seq`."""

    def __init__(self, ngram_size: int = 1) -> None:
        self.ngram_size = check.positive_int(self.name, "ngram_size", ngram_size)

    def __call__(self, state_seq: Tensor, log_probs: Tensor) -> Tensor:
        return decoding.forbid_repeats(state_seq, log_probs, self.ngram_size)
