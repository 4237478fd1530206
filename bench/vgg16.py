"""Time PyTorch and Foschia on the network of bench/vgg16.lua, in float32, and print the ratios.

    python3 -m venv ~/peers
    ~/peers/bin/pip install torch torchvision
    env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE ~/peers/bin/python bench/vgg16.py build/foschia

Times are milliseconds an image: processor time on one thread, and elapsed time on more. The tools
take turns, and each keeps its best round. PyTorch runs eagerly on oneDNN in both of its memory
formats, with ReLU in place, inference mode and the fused Adam. For inference, its batch norms are
folded into the convolutions beforehand.
"""

import argparse
import subprocess
import time
from pathlib import Path

import torch
import torchvision
from torch import nn
from torch.fx.experimental.optimization import fuse

CLASSES = 4
FROZEN_CONVOLUTIONS = 5
FORMATS = {"channels_first": torch.contiguous_format, "channels_last": torch.channels_last}


def build(name):
    if name == "vgg16":
        base, width = torchvision.models.vgg16().features, 512
    else:
        base, width = nn.Sequential(*list(torchvision.models.resnet18().children())[:-2]), 512
    head = [nn.Linear(width, 1024), nn.ReLU(inplace=True), nn.Dropout(), nn.Linear(1024, CLASSES)]
    return nn.Sequential(base, nn.AdaptiveAvgPool2d(1), nn.Flatten(), *head)


def freeze(network):
    convolutions = 0
    for layer in network.modules():
        convolutions += isinstance(layer, nn.Conv2d)
        if isinstance(layer, nn.Conv2d | nn.BatchNorm2d) and convolutions <= FROZEN_CONVOLUTIONS:
            layer.requires_grad_(False).eval()


def least_time(work, args):
    clock = time.process_time if args.threads == 1 else time.perf_counter
    times = []
    for _ in range(1 + args.repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return 1e3 * min(times[1:]) / args.batch


def time_pytorch(args, memory_format):
    torch.manual_seed(1)
    images = torch.randn(args.batch, 3, args.size, args.size).to(memory_format=memory_format)
    labels = torch.arange(args.batch) % CLASSES
    network = build(args.network)
    folded = fuse(network.eval()).to(memory_format=memory_format)
    with torch.inference_mode():
        infer = least_time(lambda: folded(images).softmax(1), args)

    freeze(network.to(memory_format=memory_format).train())
    learnt = [tensor for tensor in network.parameters() if tensor.requires_grad]
    optimiser = torch.optim.Adam(learnt, lr=1e-4, fused=True)

    def step():
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(images), labels).backward()
        optimiser.step()

    return {"infer": infer, "train": least_time(step, args)}


def time_foschia(args):
    recipe = Path(__file__).with_suffix(".lua")
    settings = [f"{name}={getattr(args, name)}" for name in ("network", "size", "batch", "repeats")]
    command = [args.foschia, "run", recipe, *settings, "--threads", str(args.threads)]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.split()
    return {task: float(value) for task, value in (line.split(",") for line in lines)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("foschia", help="the command, such as build/foschia")
    parser.add_argument("--network", choices=["vgg16", "resnet18"], default="vgg16")
    parser.add_argument("--size", type=int, default=224)
    parser.add_argument("--batch", type=int, default=8)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3, help="timed runs in a round")
    args = parser.parse_args()
    torch.set_num_threads(args.threads)

    rounds = [
        {name: time_pytorch(args, layout) for name, layout in FORMATS.items()}
        | {"foschia": time_foschia(args)}
        for _ in range(args.rounds)
    ]
    print("task,format,pytorch_ms,foschia_ms,ratio")
    for task in ("infer", "train"):
        best = {tool: min(times[tool][task] for times in rounds) for tool in rounds[0]}
        for name in FORMATS:
            theirs, ours = best[name], best["foschia"]
            print(f"{task},{name},{theirs:.2f},{ours:.2f},{theirs / ours:.2f}")


if __name__ == "__main__":
    main()
