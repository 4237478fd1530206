"""Time a step of training fos.network.unet in Foschia and in PyTorch, on one thread, in float32.

    python3 -m venv ~/peers
    ~/peers/bin/pip install torch
    ~/peers/bin/python bench/unet.py build/foschia

Times are milliseconds of processor time an image. The tools take turns, and each keeps its best
round. PyTorch builds the same layers from the network's data, and runs them eagerly on oneDNN in
both of its memory formats, with ReLU in place and the fused Adam.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import torch
from layer_times import keep_memory
from torch import nn


def network_data(foschia, size):
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as recipe:
        recipe.write(
            'print(require("foschia.native").json_encode('
            f'require("foschia").network.unet {{ size = {size} }}))'
        )
        recipe.flush()
        return subprocess.check_output([foschia, "run", recipe.name], text=True)


def module_for(layer, channels):
    params = layer["params"]
    match layer["plugin"]:
        case "convolution":
            geometry = (params[name] for name in ("channels", "kernel", "stride", "padding"))
            return nn.Conv2d(channels, *geometry, bias=params["bias"])
        case "batch_norm":
            return nn.BatchNorm2d(channels)
        case "relu":
            return nn.ReLU(inplace=True)
        case "max_pool":
            return nn.MaxPool2d(params["size"], params["stride"], params["padding"])
        case "upsample":
            return nn.Upsample(scale_factor=params["factor"])
        case "add":
            return nn.Identity()
    raise ValueError(layer["plugin"])


class Twin(nn.Module):
    """All the layers but the loss."""

    def __init__(self, data):
        super().__init__()
        self.steps, self.wiring = nn.ModuleList(), []
        channels, last = {"input": len(data["mean"])}, "input"
        for entry in data["layers"][:-1]:
            inputs, last = entry.get("from", [last]), entry["name"]
            self.steps.append(module_for(entry["layer"], channels[inputs[0]]))
            self.wiring.append((last, inputs))
            channels[last] = getattr(self.steps[-1], "out_channels", channels[inputs[0]])

    def forward(self, images):
        values = {"input": images}
        for step, (name, inputs) in zip(self.steps, self.wiring, strict=True):
            first = values[inputs[0]]
            values[name] = step(first.add_(values[inputs[1]]) if inputs[1:] else first)
        return values[name]


def time_pytorch(data, args, layout):
    network = Twin(data).to(memory_format=layout)
    images = torch.randn(args.batch, 3, args.size, args.size).to(memory_format=layout)
    labels = torch.randint(2, network(images)[:, 0].shape)
    optimiser = torch.optim.Adam(network.parameters(), lr=1e-4, fused=True)
    times = []
    for _ in range(1 + args.repeats):
        start = time.process_time()
        optimiser.zero_grad()
        scores = network(images)
        lesion = scores.softmax(1)[:, 1]
        dice = (2 * (lesion * labels).sum() + 1) / (lesion.sum() + labels.sum() + 1)
        (nn.functional.cross_entropy(scores, labels) + 1 - dice).backward()
        optimiser.step()
        times.append(time.process_time() - start)
    return 1e3 * min(times[1:]) / args.batch


def time_foschia(text, args):
    command = [Path(args.foschia).parent / "bench/network_time", args.batch, args.repeats, 1]
    lines = subprocess.check_output([str(word) for word in command], input=text, text=True)
    return float(dict(line.split(",") for line in lines.split())["train"])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("foschia", help="the command, such as build/foschia")
    parser.add_argument("--size", type=int, default=128)
    parser.add_argument("--batch", type=int, default=16)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3, help="timed steps in a round")
    args = parser.parse_args()
    torch.set_num_threads(1)
    keep_memory()
    text, ours, theirs = network_data(args.foschia, args.size), [], []
    for _ in range(args.rounds):
        for layout in (torch.contiguous_format, torch.channels_last):
            theirs.append(time_pytorch(json.loads(text), args, layout))
        ours.append(time_foschia(text, args))
    print("foschia_ms,pytorch_ms,ratio")
    print(f"{min(ours):.2f},{min(theirs):.2f},{min(theirs) / min(ours):.2f}")


if __name__ == "__main__":
    main()
