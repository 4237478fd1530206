"""Checks the bundled networks against timm's, on seeded random weights and images.

    python bench/torch_agreement.py [--size 224] [--batch 2] [NETWORK ...]

Needs torch, timm and safetensors, and a build in build/. Exits with 1 unless:
- the tensors' names and the input's normalisation are timm's;
- the logits, and each layer's output and gradients from PyTorch's own inputs, are within 1e-4
  of PyTorch's, relative to the tensor's largest value;
- the whole network's gradient, as one vector, is within 1e-2 in relative L2 norm. It gets more
  room since rounding flips a few ReLUs and pools, and each flip reroutes a gradient. The worst
  single tensor is shown too, with no limit: one flip can move a small tensor by more.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

import timm
import torch
from safetensors.torch import load_file, save_file

BUILD = Path(__file__).resolve().parent.parent / "build"
LAYER_LIMIT, NETWORK_LIMIT = 1e-4, 1e-2


def describe(name, size, folder):
    recipe = folder / "describe.lua"
    recipe.write_text(
        f'local network = require("foschia").network.{name} {{ head = "original", size = {size} }}'
        '\nio.write(require("foschia.native").json_encode(network))'
    )
    return json.loads(subprocess.check_output([BUILD / "foschia", "run", recipe]))


def run(network, layers, arrays, folder):
    paths = [folder / name for name in ("network.json", "in.safetensors", "out.safetensors")]
    paths[0].write_text(json.dumps({**network, "layers": layers}))
    save_file({name: array.detach().contiguous() for name, array in arrays.items()}, paths[1])
    subprocess.run([BUILD / "bench/network_pass", *paths], check=True)
    return load_file(paths[2])


def channels_last(values):
    return (values if values.dim() == 4 else values[:, :, None, None]).permute(0, 2, 3, 1)


def largest_error(ours, theirs):
    return ((ours.reshape(theirs.shape) - theirs).abs().max() / theirs.abs().max()).item()


def l2_error(ours, theirs):
    return ((ours.reshape(theirs.shape) - theirs).norm() / theirs.norm()).item()


def make_peer(network):
    """timm starts biases at 0 and some scales at 0 or 1, which would hide mistakes."""
    peer = timm.create_model(network["hub"].removeprefix("timm/"))
    for module in peer.modules():
        if isinstance(module, torch.nn.ReLU):
            module.inplace = False
    for name, tensor in tensors_of(peer).items():
        if tensor.dim() > 1:
            torch.nn.init.kaiming_normal_(tensor)
        elif name.endswith(("weight", "running_var")):
            tensor.uniform_(0.5, 1.5)
        else:
            tensor.normal_(0, 0.1)
    return peer


def tensors_of(module, prefix=""):
    state = module.state_dict(prefix=prefix)
    return {name: value for name, value in state.items() if "num_batches" not in name}


def learnt_by(module, prefix=""):
    """What the driver writes after training: gradients, and updated statistics."""
    gradients = {name: tensor.grad for name, tensor in module.named_parameters(prefix)}
    learnt = {**tensors_of(module, prefix and prefix + "."), **gradients}
    return {name: value for name, value in learnt.items() if value is not None}


def check_layer(network, entry, module, x, dy, folder):
    name = entry["name"]
    arrays = {"input": channels_last(x), "output_gradient": channels_last(dy)}
    ours = run(network, [entry], {**arrays, **tensors_of(module, name + ".")}, folder)
    module.zero_grad()
    x = x.detach().requires_grad_()
    y = module(x)
    y.backward(dy)
    theirs = {"output": channels_last(y), "input_gradient": channels_last(x.grad)}
    theirs.update(learnt_by(module, name))
    return {f"{name}: {key}": largest_error(ours[key], value) for key, value in theirs.items()}


def check_training(network, peer, images, frozen_norms, folder):
    """Errors of the whole gradient, of its tensors, and of each layer that is a timm module."""
    modules, seen, hooks = dict(peer.named_modules()), {}, []
    layers = [dict(entry) for entry in network["layers"]]
    peer.train().zero_grad()
    for entry in layers:
        plugin, module = entry["layer"]["plugin"], modules.get(entry["name"])
        if plugin == "dropout" or (plugin == "batch_norm" and frozen_norms):
            entry["frozen"] = True
            module.eval().requires_grad_(False)
        if module is not None and plugin != "dropout":

            def remember(_, inputs, output, name=entry["name"]):
                output.retain_grad()
                seen[name] = inputs[0], output

            hooks.append(module.register_forward_hook(remember))

    labels, weights = torch.randint(1000, (len(images),)), torch.rand(1000) + 0.5
    arrays = {"input": channels_last(images), "labels": labels.float(), "class_weights": weights}
    ours = run(network, layers, {**arrays, **tensors_of(peer)}, folder)
    images = images.clone().requires_grad_()
    torch.nn.functional.cross_entropy(peer(images), labels, weights).backward()
    theirs = {**learnt_by(peer), "input_gradient": channels_last(images.grad)}
    learnt = [key for key, tensor in peer.named_parameters() if tensor.requires_grad]
    norms = torch.stack([theirs[key].norm() for key in learnt])
    parts = {key: l2_error(ours[key], value) for key, value in theirs.items()}
    whole = ((torch.tensor([parts[key] for key in learnt]) * norms).norm() / norms.norm()).item()
    del ours, theirs

    for hook in hooks:
        hook.remove()
    each = {}
    for entry in layers:
        if entry["name"] in seen:
            x, y = seen.pop(entry["name"])
            alone = {key: value for key, value in entry.items() if key != "from"}
            each.update(check_layer(network, alone, modules[entry["name"]], x, y.grad, folder))
    peer.requires_grad_(True)
    return {"all": whole}, parts, each


def report(network, check, errors, limit):
    worst = max(errors, key=lambda key: (math.isnan(errors[key]), errors[key]))
    passed = errors[worst] <= limit
    verdict = "ok" if passed else "FAILED"
    print(f"{network},{check},{len(errors)},{errors[worst]:.1e},{limit:.0e},{verdict},{worst}")
    return passed


def check_network(name, size, batch, folder):
    torch.manual_seed(1)
    network = describe(name, size, folder)
    peer = make_peer(network)
    for field, key in ("mean", "mean"), ("deviation", "std"):
        if tuple(network[field]) != tuple(peer.pretrained_cfg[key]):
            sys.exit(f"{name}: its {field} is not timm's {peer.pretrained_cfg[key]}")

    images = torch.randn(batch, 3, size, size)
    arrays = {"input": channels_last(images), **tensors_of(peer)}
    logits = run(network, network["layers"][:-1], arrays, folder)["output"]
    with torch.no_grad():
        errors = {"logits": largest_error(logits, peer.eval()(images))}
    passed = report(name, "inference", errors, LAYER_LIMIT)

    has_norms = any(entry["layer"]["plugin"] == "batch_norm" for entry in network["layers"])
    for frozen_norms in (False, True) if has_norms else (False,):
        whole, parts, each = check_training(network, peer, images, frozen_norms, folder)
        suffix = " with frozen batch norms" if frozen_norms else ""
        passed &= report(name, "each layer" + suffix, each, LAYER_LIMIT)
        passed &= report(name, "whole network" + suffix, whole, NETWORK_LIMIT)
        passed &= report(name, "its worst tensor" + suffix, parts, math.inf)
    return passed


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("networks", nargs="*", default=["resnet18", "vgg16"])
    parser.add_argument("--size", type=int, default=224, help="below 256 for VGG16")
    parser.add_argument("--batch", type=int, default=2)
    options = parser.parse_args()
    torch.set_num_threads(1)
    print("network,check,tensors,worst,limit,verdict,where")
    with tempfile.TemporaryDirectory() as folder:
        passed = [
            check_network(name, options.size, options.batch, Path(folder))
            for name in options.networks
        ]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
