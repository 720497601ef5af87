"""Continue a text with a GPT-2 model (distilbert/distilgpt2)."""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

import mindspore as ms
from mindspore import nn, ops

Memory = tuple[ms.Tensor, ms.Tensor]
"""The keys and the values of the tokens so far, in one block."""


class Block(nn.Cell):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.ln_1, self.ln_2 = nn.LayerNorm((width,), epsilon=1e-5), nn.LayerNorm((width,), epsilon=1e-5)
        self.attn = nn.CellDict({"c_attn": nn.Dense(width, 3 * width), "c_proj": nn.Dense(width, width)})
        self.mlp = nn.CellDict({"c_fc": nn.Dense(width, 4 * width), "c_proj": nn.Dense(4 * width, width)})

    def construct(self, x: ms.Tensor, memory: Memory | None) -> tuple[ms.Tensor, Memory]:
        query, key, value = self.attn["c_attn"](self.ln_1(x)).reshape(len(x), 3, self.heads, -1).transpose(1, 2, 0, 3)
        if memory is not None:
            key, value = ops.concat([memory[0], key], 1), ops.concat([memory[1], value], 1)
        scores = query @ key.swapaxes(1, 2) / query.shape[2] ** 0.5
        positions = ops.arange(key.shape[1])
        shares = ops.softmax(scores.masked_fill(positions > positions[-len(x) :, None], -np.inf))
        x = x + self.attn["c_proj"]((shares @ value).swapaxes(0, 1).reshape(x.shape))
        return x + self.mlp["c_proj"](ops.gelu(self.mlp["c_fc"](self.ln_2(x)), approximate="tanh")), (key, value)


class GPT2(nn.Cell):
    def __init__(self, config: dict[str, int]) -> None:
        super().__init__()
        width = config["n_embd"]
        self.wte = nn.Embedding(config["vocab_size"], width, embedding_table="zeros")
        self.wpe = nn.Embedding(config["n_positions"], width, embedding_table="zeros")
        self.h = nn.CellList([Block(width, config["n_head"]) for _ in range(config["n_layer"])])
        self.ln_f = nn.LayerNorm((width,), epsilon=1e-5)

    def construct(self, tokens: ms.Tensor, memories: list[Memory] | None = None) -> tuple[ms.Tensor, list[Memory]]:
        """Return the logits of the next token, and the memories that now include `tokens`."""
        seen = memories[0][0].shape[1] if memories else 0
        x, updated = self.wte(tokens) + self.wpe.embedding_table[seen : seen + len(tokens)], []
        for place, block in enumerate(self.h):
            x, memory = block(x, memories[place] if memories else None)
            updated.append(memory)
        return ops.dense(self.ln_f(x[-1:]), self.wte.embedding_table)[0], updated


def pretrained(config: dict[str, int], path: str) -> GPT2:
    """Build the network from weights with the names of Hugging Face's GPT-2, whose matrices are (inputs, outputs)."""
    net, weights = GPT2(config), {}
    for key, value in ms.load_checkpoint(path, format="safetensors").items():
        layer, _, name = key.removeprefix("transformer.").rpartition(".")
        if "ln_" in layer:
            name = {"weight": "gamma", "bias": "beta"}[name]
        elif layer in ("wte", "wpe"):
            name = "embedding_table"
        weights[f"{layer}.{name}"] = value.T if name == "weight" else value
    ms.load_param_into_net(net, weights, strict_load=True)
    return net


def continuation(net: GPT2, tokens: list[int], temperature: float, seed: int | None) -> Iterator[int]:
    """Yield tokens without end, each drawn from the 40 likeliest."""
    generator, memories = np.random.default_rng(seed), None
    while True:
        logits, memories = net(ms.Tensor(tokens), memories)
        scores = logits.asnumpy()
        best = np.argsort(-scores)[:40]
        tokens = [int(best[np.argmax(scores[best] + temperature * generator.gumbel(size=len(best)))])]
        yield tokens[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt")
    parser.add_argument("--model", default="distilbert/distilgpt2", help="a name on the Hugging Face Hub, or a folder")
    parser.add_argument("--tokens", type=int, default=40, help="the most tokens to add (default: 40)")
    parser.add_argument("--temperature", type=float, default=0.8, help="0 always takes the likeliest (default: 0.8)")
    parser.add_argument("--seed", type=int)
    options = parser.parse_args()
    if options.tokens < 1 or not options.temperature >= 0:
        parser.error("--tokens must be at least 1, and --temperature at least 0")

    def file(name: str) -> str:
        return str(Path(options.model, name)) if Path(options.model).is_dir() else hf_hub_download(options.model, name)

    config = json.loads(Path(file("config.json")).read_bytes())
    tokenizer = Tokenizer.from_file(file("tokenizer.json")).compile()
    prompt = [*map(int, tokenizer.encode(options.prompt).ids)] or [config["eos_token_id"]]
    if len(prompt) + options.tokens > config["n_positions"]:
        parser.error(f"the prompt's {len(prompt)} tokens and --tokens exceed the model's {config['n_positions']}")
    net, stream = pretrained(config, file("model.safetensors")), tokenizer.decode_stream(prompt)
    print(options.prompt, end="", flush=True)
    for _, token in zip(range(options.tokens), continuation(net, prompt, options.temperature, options.seed)):
        if token == config["eos_token_id"]:
            break
        print(stream.step(token) or "", end="", flush=True)
    print()


if __name__ == "__main__":
    main()
