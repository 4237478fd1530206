"""Time each layer in PyTorch and Foschia, on one thread in float32, against the machine's limit.

    ~/peers/bin/pip install torch
    ~/peers/bin/python bench/layer_times.py build/bench/layer_times [WORD ...]

Words choose among the cases. Times are the least of several runs, in milliseconds of processor time
for the whole batch. `infer` is a forward pass; `train` is a forward and a backward one. PyTorch
runs eagerly, in the faster of its memory formats, and keeps its memory between passes.

The limit is the longer of two times: the method's multiply-adds at the peak rate, and one reading
of as many bytes as the pass must read or write. Winograd's method counts as 81/441 of the direct
sum, as in its largest tiles, and its transforms as free.
"""

import argparse
import ctypes
import json
import math
import subprocess
import time
from functools import cache

import torch
from torch import nn

LEAST_RUNS, LEAST_SECONDS = 3, 0.03
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4  # from glibc's malloc.h


class Add(nn.Module):
    def forward(self, x):
        return x + x


def convolution(inputs, channels, kernel, stride):
    params = {"channels": channels, "kernel": kernel, "stride": stride, "padding": kernel // 2}
    return "convolution", params, lambda: nn.Conv2d(inputs, *params.values())


def dense(inputs, units):
    return "dense", {"units": units}, lambda: nn.Sequential(nn.Flatten(), nn.Linear(inputs, units))


def max_pool(size, padding):
    return "max_pool", {"size": size, "padding": padding}, lambda: nn.MaxPool2d(size, 2, padding)


# The input's side in a picture of 224, its channels, the plugin, its parameters, and its peer.
CASES = {
    "convolution 3x3 3-64": (224, 3, *convolution(3, 64, 3, 1)),
    "convolution 7x7/2 3-64": (224, 3, *convolution(3, 64, 7, 2)),
    "convolution 3x3 64-64": (56, 64, *convolution(64, 64, 3, 1)),
    "convolution 3x3 256-256": (14, 256, *convolution(256, 256, 3, 1)),
    "convolution 3x3 512-512": (7, 512, *convolution(512, 512, 3, 1)),
    "convolution 3x3/2 128-256": (28, 128, *convolution(128, 256, 3, 2)),
    "convolution 1x1/2 128-256": (28, 128, *convolution(128, 256, 1, 2)),
    "dense 4096-4096": (1, 4096, *dense(4096, 4096)),
    "dense 512-1024": (1, 512, *dense(512, 1024)),
    "max_pool 2x2": (56, 256, *max_pool(2, 0)),
    "max_pool 3x3/2": (112, 64, *max_pool(3, 1)),
    "average_pool": (7, 512, "average_pool", {}, lambda: nn.AdaptiveAvgPool2d(1)),
    "batch_norm": (56, 64, "batch_norm", {}, lambda: nn.BatchNorm2d(64)),
    "relu": (56, 64, "relu", {}, nn.ReLU),
    "add": (56, 64, "add", {}, Add),
    "dropout": (1, 4096, "dropout", {}, nn.Dropout),
    "softmax_cross_entropy": (1, 4, "softmax_cross_entropy", {}, lambda: nn.Softmax(1)),
}


def keep_memory():
    """Or the system clears each large tensor's pages anew, which can double PyTorch's time."""
    libc = ctypes.CDLL(None)
    libc.mallopt(M_MMAP_MAX, 0)
    libc.mallopt(M_TRIM_THRESHOLD, -1)


def count_products(layer, outputs):
    if not isinstance(layer, nn.Conv2d | nn.Linear):
        return 0
    shape = layer.weight.shape
    has_tiles = shape[2:] == (3, 3) and layer.stride == (1, 1) and shape[1] % 16 == 0
    return outputs * shape[1:].numel() * (81 / 441 if has_tiles else 1)


def least_time(work):
    times = []
    while len(times) < LEAST_RUNS or sum(times) < LEAST_SECONDS:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def time_pytorch(peer, x, memory_format):
    peer, x = peer.to(memory_format=memory_format), x.to(memory_format=memory_format).detach()
    peer.eval()
    with torch.inference_mode():
        infer = least_time(lambda: peer(x))
    peer.train()
    x.requires_grad_(x.shape[1] > 3)  # a first layer has no use for it
    wanted = [tensor for tensor in (x, *peer.parameters()) if tensor.requires_grad]
    gradient = torch.randn_like(peer(x))
    return infer, least_time(lambda: torch.autograd.grad(peer(x), wanted, gradient))


@cache
def ask(program, *words):
    command = [program, *map(str, words)]
    return [float(word) for word in subprocess.check_output(command, text=True).split()]


def limits(program, params, peer, x):
    """For inference and training. Training reads or writes every array's gradient too."""
    outputs = peer(x).numel()
    weights = [tensor for tensor in peer.parameters() if tensor.dim() > 1]
    products = sum(count_products(layer, outputs) for layer in peer.modules())
    inputs = x.numel() / (params["stride"] ** 2 if params.get("kernel") == 1 else 1)
    size = 4 * int(inputs + outputs + sum(tensor.numel() for tensor in weights))
    multiplying = products * ask(program, "multiply")[0]
    return (
        max(multiplying, *ask(program, "read", size)),
        max(multiplying * (3 if x.shape[1] > 3 else 2), *ask(program, "read", 2 * size)),
    )


def compare(program, name, batch, side):
    _, channels, plugin, params, make_peer = CASES[name]
    entry = {"name": plugin, "layer": {"plugin": plugin, "params": params}}
    if plugin == "add":
        entry["from"] = ["input", "input"]
    infer, forward, backward = ask(program, json.dumps(entry), batch, side, channels)
    peer, x = make_peer(), torch.randn(batch, channels, side, side)
    formats = [torch.contiguous_format, torch.channels_last][: 1 + (side > 1)]
    theirs = map(min, zip(*(time_pytorch(peer, x, layout) for layout in formats), strict=True))
    ours = infer, forward + backward
    figures = zip(ours, theirs, limits(program, params, peer, x), strict=True)
    cells = (f"{1e3 * a:.4f},{1e3 * b:.4f},{b / a:.1f},{limit / a:.0%}" for a, b, limit in figures)
    print(name, batch, side, *cells, sep=",", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("program", help="such as build/bench/layer_times")
    parser.add_argument("words", nargs="*", help="times only the cases that have one in their name")
    parser.add_argument("--sizes", type=int, nargs="+", default=[64, 224], help="of the picture")
    parser.add_argument("--batches", type=int, nargs="+", default=[1, 32])
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(1)
    keep_memory()

    print(f"# peak: {1e-9 / ask(args.program, 'multiply')[0]:.0f} billion multiply-adds a second")
    columns = [f"{task}_ms,pytorch_ms,ratio,of_limit" for task in ("infer", "train")]
    print("layer,batch,side", *columns, sep=",")
    for name, (usual_side, *_) in CASES.items():
        if args.words and not any(word in name for word in args.words):
            continue
        for side in sorted({math.ceil(usual_side * size / 224) for size in args.sizes}):
            for batch in args.batches:
                compare(args.program, name, batch, side)


if __name__ == "__main__":
    main()
