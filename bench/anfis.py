"""Time a step of training layer.fuzzy_rules in Foschia and in PyTorch, on one thread, in float32.

    python3 -m venv ~/peers
    ~/peers/bin/pip install torch
    ~/peers/bin/python bench/anfis.py build

A step is the forward pass, the cross-entropy of four classes, the backward pass and Adam. Times are
microseconds of processor time. The tools take turns, and each keeps its best step. PyTorch runs
eagerly, with the fused Adam.
"""

import argparse
import json
import math
import os
import subprocess
import time
from pathlib import Path

import torch
from torch import nn

CLASSES = 4
# Inputs, rules, the conditions of each, and the batch.
SIZES = [(30, 5, 3, 64), (100, 16, 100, 256), (512, 32, 8, 256)]


class Rules(nn.Module):
    def __init__(self, inputs, rules, length, footprint):
        super().__init__()
        self.tested = torch.randint(inputs, (rules * length,)) if length < inputs else None
        self.centre = nn.Parameter(2 * torch.rand(rules, length) - 1)
        self.log_width = nn.Parameter(torch.full((rules, length), math.log(length) / 2))
        self.footprint = footprint
        self.log_footprint_ratio = nn.Parameter(torch.zeros(rules, length)) if footprint else None
        self.consequents = nn.Linear(inputs, rules * CLASSES)

    def forward(self, x):
        if self.tested is None:
            tested = x[:, None]
        else:
            tested = x.index_select(1, self.tested).view(len(x), *self.centre.shape)
        squares = (tested - self.centre).square()
        log_widths = self.log_width[None]
        if self.footprint:
            blur = self.footprint * self.log_footprint_ratio.exp()
            log_widths = torch.stack([self.log_width + blur, self.log_width - blur])
        log_firings = torch.einsum("brk,prk->bpr", squares, -0.5 * torch.exp(-2 * log_widths))
        shares = log_firings.flatten(1).softmax(1).view_as(log_firings).sum(1)
        return (shares[:, :, None] * self.consequents(x).view(len(x), -1, CLASSES)).sum(1)


def time_torch(size, footprint, steps):
    inputs, rules, length, batch = size
    model = Rules(inputs, rules, length, footprint)
    optimiser = torch.optim.Adam(model.parameters(), 1e-4, fused=True)
    x, labels = torch.randn(batch, inputs), torch.arange(batch) % CLASSES
    least = math.inf
    for _ in range(steps):
        start = time.thread_time()
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(x), labels).backward()
        optimiser.step()
        least = min(least, time.thread_time() - start)
    return 1e6 * least


def time_foschia(build, size, footprint, steps):
    inputs, rules, length, batch = size
    params = {"rules": rules, "length": length, "footprint": footprint}
    # A picture of one pixel, with a channel for each input.
    network = {"kind": "network", "version": 1, "name": "rules", "size": 1}
    network |= {"mean": [0] * inputs, "deviation": [1] * inputs}
    network["layers"] = [
        {"name": "rules", "layer": {"plugin": "fuzzy_rules", "params": params}},
        {"name": "loss", "layer": {"plugin": "softmax_cross_entropy"}},
    ]
    command = [build / "bench/network_time", str(batch), str(steps), "1"]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    out = subprocess.check_output(command, input=json.dumps(network), text=True, env=environment)
    return 1e3 * batch * float(dict(line.split(",") for line in out.split())["train"])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("build", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--steps", type=int, default=50)
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    print("inputs,rules,length,batch,type,foschia_us,torch_us,ratio")
    for size in SIZES:
        for kind, footprint in enumerate([0.0, 0.2], 1):
            ours = theirs = math.inf
            for _ in range(args.rounds):
                ours = min(ours, time_foschia(args.build, size, footprint, args.steps))
                theirs = min(theirs, time_torch(size, footprint, args.steps))
            print(*size, kind, f"{ours:.0f}", f"{theirs:.0f}", f"{theirs / ours:.1f}", sep=",")


if __name__ == "__main__":
    main()
