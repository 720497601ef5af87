"""The operators that only `mindspore.numpy` spells."""
