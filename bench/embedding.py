"""Checks extractor.embedding against PyTorch, and times both on one thread from PNG files.

    python bench/embedding.py FOLDER [--count 128] [--rounds 2] [--weights FILE]

Needs torch, numpy and pillow, a build in build/, and ResNet-18's weights, by default from Foschia's
cache. FOLDER holds square 8-bit PNG files. The values are compared on copies of 224 x 224 pixels,
which neither tool resamples, and must be within 1e-4 of PyTorch's, relative to the largest.

Times are processor time for an image. The tools take turns, and each keeps its best round.
Foschia's is the whole command, with its start and its CSV. PyTorch's leaves out its start and the
loading of the weights, and has its batch norms folded into the convolutions.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch.nn import functional

FOSCHIA = Path(__file__).resolve().parent.parent / "build/foschia"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
SIDE, LIMIT, COMPARED = 224, 1e-4, 16
MEAN = torch.tensor([0.485, 0.456, 0.406])[:, None, None]
DEVIATION = torch.tensor([0.229, 0.224, 0.225])[:, None, None]


def read_tensors(path):
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    tensors = {}
    for name, about in json.loads(data[8:start]).items():
        if about.get("dtype") == "F32":
            begin, end = (start + offset for offset in about["data_offsets"])
            values = np.frombuffer(data[begin:end], np.float32).reshape(about["shape"])
            tensors[name] = torch.tensor(values)
    return tensors


class ResNet18:
    def __init__(self, tensors):
        self.folded = {}
        for name, kernel in tensors.items():
            if kernel.dim() == 4:
                layer = name.removesuffix(".weight")
                norm = layer.replace("conv", "bn").replace("downsample.0", "downsample.1")
                scale = tensors[norm + ".weight"] / (tensors[norm + ".running_var"] + 1e-5).sqrt()
                kernel = kernel * scale[:, None, None, None]
                self.folded[layer] = (
                    kernel.contiguous(memory_format=torch.channels_last),
                    tensors[norm + ".bias"] - scale * tensors[norm + ".running_mean"],
                )

    def convolve(self, x, layer, stride=1):
        kernel, bias = self.folded[layer]
        return functional.conv2d(x, kernel, bias, stride, kernel.shape[-1] // 2)

    def __call__(self, x):
        """Yields the name and the output of each ReLU within the blocks."""
        x = functional.max_pool2d(self.convolve(x, "conv1", 2).relu_(), 3, 2, 1)
        for stage in range(1, 5):
            for block in range(2):
                name, stride = f"layer{stage}.{block}.", 2 if stage > 1 and block == 0 else 1
                inner = self.convolve(x, name + "conv1", stride).relu_()
                yield name + "act1", inner
                shortcut = self.convolve(x, name + "downsample.0", 2) if stride > 1 else x
                x = self.convolve(inner, name + "conv2").add_(shortcut).relu_()
                yield name + "act2", x


def picture(path):
    return Image.open(path).convert("L").resize((SIDE, SIDE), Image.Resampling.BOX)


@torch.inference_mode()
def by_torch(network, paths, batch, layer="layer4.1.act2"):
    rows = []
    for first in range(0, len(paths), batch):
        grey = np.stack([np.asarray(picture(path)) for path in paths[first : first + batch]])
        x = (torch.from_numpy(grey)[:, None] / 255 - MEAN) / DEVIATION
        outputs = network(x.contiguous(memory_format=torch.channels_last))
        rows.append(next(output for name, output in outputs if name == layer).mean((2, 3)))
    return torch.cat(rows).numpy()


def by_foschia(paths, folder, *arguments):
    """The features, and the seconds that the command took."""
    index = folder / "index.csv"
    with index.open("w", newline="") as file:
        csv.writer(file).writerows([("id", "image"), *enumerate(paths)])
    command = [FOSCHIA, "extract", index, "extractor=embedding", *arguments]
    before = os.times()
    lines = subprocess.check_output([*command, "--threads=1", "--no-cache"], text=True).splitlines()
    after = os.times()
    seconds = sum(after[2:4]) - sum(before[2:4])
    return np.loadtxt(lines, delimiter=",", skiprows=1, ndmin=2)[:, 1:], seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=128)
    parser.add_argument("--rounds", type=int, default=2)
    published = CACHE / "foschia/hub/timm/resnet18.a1_in1k/model.safetensors"
    parser.add_argument("--weights", type=Path, default=published)
    options = parser.parse_args()
    torch.set_num_threads(1)
    network, weights = ResNet18(read_tensors(options.weights)), f"weights={options.weights}"
    paths = sorted(options.folder.resolve().glob("*.png"))[: options.count]

    passed, best = True, {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        copies = [folder / path.name for path in paths[:COMPARED]]
        for path, copy in zip(paths, copies, strict=False):
            picture(path).save(copy)
        for layer in "layer2.0.act1", "layer3.1.act2", "layer4.1.act2":
            ours, _ = by_foschia(copies, folder, weights, f"layer={layer}")
            theirs = by_torch(network, copies, 1, layer)
            error = np.abs(ours - theirs).max() / np.abs(theirs).max()
            passed &= error <= LIMIT
            print(f"{layer}: {ours.shape[1]} features, largest error {error:.1e}")

        for _ in range(options.rounds):
            seconds = {"Foschia": by_foschia(paths, folder, weights)[1]}
            for batch in 1, 16:
                start = time.process_time()
                by_torch(network, paths, batch)
                seconds[f"PyTorch, batches of {batch}"] = time.process_time() - start
            best = {tool: min(spent, best.get(tool, spent)) for tool, spent in seconds.items()}
    for tool, spent in best.items():
        print(f"{tool}: {1e3 * spent / len(paths):.1f} ms an image")
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
