"""Time PyTorch and Foschia on the network of bench/vgg16.lua, and print the ratios.

    python3 -m venv ~/peers
    ~/peers/bin/pip install torch torchvision
    ~/peers/bin/python bench/vgg16.py build/foschia

Times are milliseconds an image: processor time on one thread, and elapsed time on more. The tools
take turns, and each keeps its best round. PyTorch runs eagerly on oneDNN in both of its memory
formats, with ReLU in place, inference mode and the fused Adam. For inference, its batch norms are
folded into the convolutions beforehand; --compile also tries torch.compile with frozen weights,
which takes up to a minute for each size and batch. With --precision bfloat16, PyTorch runs under
autocast, and the limit is still that of float32.

The limit, for one thread, is the longer of the multiply-adds at the peak rate and one reading of
the weights; training goes through seven arrays the size of those that learn.
layer_times.py says how both are measured.
"""

import argparse
import copy
import itertools
import subprocess
import time
from pathlib import Path

import torch
import torch._inductor.config
import torchvision
from layer_times import ask, count_products, keep_memory
from torch import nn
from torch.fx.experimental.optimization import fuse

CLASSES = 4
FROZEN_CONVOLUTIONS = 5
FORMATS = [torch.contiguous_format, torch.channels_last]
SWEPT = ("network", "size", "batch")


def build(name, head):
    if head == "adapted":
        return getattr(torchvision.models, name)(num_classes=CLASSES)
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


def limits(network, args):
    program, products = Path(args.foschia).parent / "bench/layer_times", {"infer": 0, "train": 0}

    def count(layer, inputs, output):
        made = count_products(layer, output.numel())
        products["infer"] += made
        products["train"] += made and made * (
            1 + layer.weight.requires_grad + inputs[0].requires_grad
        )

    network = copy.deepcopy(network).eval()
    freeze(network)
    for layer in network.modules():
        layer.register_forward_hook(count)
    network(torch.zeros(1, 3, args.size, args.size))
    size = sum(tensor.nbytes for tensor in network.parameters())
    learnt = sum(tensor.nbytes for tensor in network.parameters() if tensor.requires_grad)
    reading = ask(program, "read", size)[0] / args.batch
    readings = {"infer": reading, "train": reading * (1 + 6 * learnt / size)}
    peak = ask(program, "multiply")[0]
    return {task: 1e3 * max(products[task] * peak, readings[task]) for task in products}


def time_pytorch(network, args, memory_format):
    images = torch.randn(args.batch, 3, args.size, args.size).to(memory_format=memory_format)
    labels = torch.arange(args.batch) % CLASSES
    network = copy.deepcopy(network)
    folded = fuse(network.eval()).to(memory_format=memory_format)
    autocast = torch.autocast("cpu", torch.bfloat16, enabled=args.precision == "bfloat16")
    with torch.inference_mode(), autocast:
        infer = least_time(lambda: folded(images).softmax(1), args)
        if args.compile and memory_format == torch.channels_last:
            torch.compiler.reset()
            with torch._inductor.config.patch(freezing=True):
                compiled = torch.compile(folded, dynamic=False)
                infer = min(infer, least_time(lambda: compiled(images).softmax(1), args))

    freeze(network.to(memory_format=memory_format).train())
    learnt = [tensor for tensor in network.parameters() if tensor.requires_grad]
    optimiser = torch.optim.Adam(learnt, lr=1e-4, fused=True)

    def step():
        optimiser.zero_grad()
        with autocast:
            loss = nn.functional.cross_entropy(network(images), labels)
        loss.backward()
        optimiser.step()

    return {"infer": infer, "train": least_time(step, args)}


def time_foschia(args):
    recipe = Path(__file__).with_suffix(".lua")
    settings = [f"{name}={getattr(args, name)}" for name in (*SWEPT, "head", "repeats")]
    settings.append(f"precision={args.precision}")
    command = [args.foschia, "run", recipe, *settings, "--threads", str(args.threads)]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.split()
    return {task: float(value) for task, value in (line.split(",") for line in lines)}


def compare(args):
    torch.manual_seed(1)
    network, ours, theirs = build(args.network, args.head), [], []
    for _ in range(args.rounds):
        theirs += [time_pytorch(network, args, layout) for layout in FORMATS]
        ours.append(time_foschia(args))
    for task, limit in limits(network, args).items():
        own, peer = (min(times[task] for times in rounds) for rounds in (ours, theirs))
        figures = f"{own:.2f},{peer:.2f},{peer / own:.2f},{limit / own:.0%}"
        print(args.network, args.size, args.batch, task, figures, sep=",", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("foschia", help="the command, such as build/foschia")
    parser.add_argument("--network", nargs="+", choices=["vgg16", "resnet18"], default=["vgg16"])
    parser.add_argument("--size", nargs="+", type=int, default=[224])
    parser.add_argument("--batch", nargs="+", type=int, default=[8])
    parser.add_argument("--head", choices=["small", "adapted"], default="small")
    parser.add_argument("--precision", choices=["float32", "bfloat16"], default="float32")
    parser.add_argument("--compile", action="store_true", help="also try torch.compile")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3, help="timed runs in a round")
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    keep_memory()

    print(*SWEPT, "task,foschia_ms,pytorch_ms,ratio,of_limit", sep=",")
    for values in itertools.product(*(getattr(args, name) for name in SWEPT)):
        compare(argparse.Namespace(**vars(args) | dict(zip(SWEPT, values, strict=True))))


if __name__ == "__main__":
    main()
