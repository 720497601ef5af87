import json
import re
import runpy
from pathlib import Path

import numpy as np
import pytest
import tokenizers
from PIL import Image

import mindspore as ms
from tests.harness import assert_close, noise

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run(monkeypatch, capsys):
    def output(script, *arguments):
        monkeypatch.setattr("sys.argv", [script, *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / script), run_name="__main__")
        return capsys.readouterr().out

    return output


@pytest.mark.parametrize("script", ["classify_image.py", "generate_text.py", "segment_volumes.py"])
def test_help(run, script, capsys):
    with pytest.raises(SystemExit, match="0"):
        run(script, "--help")
    assert capsys.readouterr().out.startswith("usage:")


@pytest.mark.filterwarnings("error:.*not in the checkpoint")
def test_classifies_with_weights_in_pytorchs_names(run, tmp_path):
    example = runpy.run_path(str(EXAMPLES / "classify_image.py"))
    net, names = example["ResNet18"](2, 3), {ours: theirs for theirs, ours in example["NORM_NAMES"].items()}
    net.fc.bias.set_data(ms.Tensor([0.0, 20.0, 0.0]))
    weights = {re.sub(r"\w+$", lambda end: names.get(end[0], end[0]), x.name): x for x in net.get_parameters()}
    ms.save_checkpoint(weights, tmp_path / "w", format="safetensors")
    (tmp_path / "l.json").write_text(json.dumps({"id2label": {"0": "ant", "1": "bee", "2": "cat"}}))
    Image.new("LA", (30, 20)).save(tmp_path / "a.png")
    files = tmp_path / "a.png", "--weights", tmp_path / "w.safetensors", "--labels", tmp_path / "l.json"
    assert run("classify_image.py", *files).startswith("100.0%  bee\n")


@pytest.mark.filterwarnings("error:.*not in the checkpoint")
def test_generates_with_a_cache_what_it_does_without(run, tmp_path):
    example = runpy.run_path(str(EXAMPLES / "generate_text.py"))
    config = {"n_embd": 4, "n_head": 2, "n_layer": 2, "n_positions": 8, "vocab_size": 6, "eos_token_id": 6}
    net, weights = example["GPT2"](config), {}
    for seed, parameter in enumerate(net.get_parameters()):
        parameter.set_data(ms.Tensor(noise(*parameter.shape, seed=seed)))
        key = re.sub("gamma|embedding_table", "weight", parameter.name).replace("beta", "bias")
        weights[f"transformer.{key}"] = parameter.T if parameter.name.endswith("weight") else parameter
    assert_close(net(ms.Tensor([3]), net(ms.Tensor([1, 2]))[1])[0], net(ms.Tensor([1, 2, 3]))[0].asnumpy())

    ms.save_checkpoint(weights, tmp_path / "model", format="safetensors")
    (tmp_path / "config.json").write_text(json.dumps(config))
    tokenizer = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({letter: place for place, letter in enumerate("abcdef")})
    )
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    tokens = [1, 2]
    for _ in range(3):
        tokens.append(int(net(ms.Tensor(tokens))[0].argmax()))
    text = run("generate_text.py", "b c", "--model", tmp_path, "--tokens", 3, "--temperature", 0)
    assert "".join(text.split()) == "".join("abcdef"[token] for token in tokens)


def test_segments_volumes(run, tmp_path):
    report = run("segment_volumes.py", "--size", 12, "--steps", 120, "--output", tmp_path / "a.png")
    assert min(map(float, re.findall(r"(0\.\d+) for", report))) > 0.6
    assert np.asarray(Image.open(tmp_path / "a.png")).shape == (468, 936, 3)
