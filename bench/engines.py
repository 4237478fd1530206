"""Time inference on one image against ncnn, MNN, ONNX Runtime and OpenVINO, on one thread.

    ~/peers/bin/pip install ncnn MNN onnx onnxruntime openvino
    ~/peers/bin/python bench/engines.py build/foschia [--avx2] [--precision bfloat16]

The network is that of vgg16.lua. The peers get it with random weights, with its batch norms folded
and its ReLUs fused, and ncnn runs with each choice of Winograd's tiles. Times are the least
milliseconds of processor time, over rounds in which the engines take turns.

`error` is a peer's largest difference from ONNX Runtime's float32 scores, over the largest score.
--avx2 hides AVX-512 from every engine with avx2_only.c, and `avx512` is the share of an engine's
samples that were in such an instruction, with its loading.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
CLASSES = 4
NCNN_TILES = ["any", "63", "43", "23"]
PEERS = ["onnxruntime", "openvino", "mnn", *(f"ncnn-{tiles}" for tiles in NCNN_TILES)]
WITHOUT_AVX512 = "glibc.cpu.hwcaps=-AVX512F,-AVX512VL,-AVX512BW,-AVX512DQ,-AVX512CD"


def steps_of(network):
    """The layers that remain in inference, each with its inputs, its weights and any ReLU."""
    random, steps = np.random.default_rng(1), []
    made = {"input": {"name": "input", "channels": 3}}
    last = made["input"]
    for entry in network["layers"][:-1]:
        kind, params = entry["layer"]["plugin"], entry["layer"]["params"]
        inputs = [made[name] for name in entry["from"]] if "from" in entry else [last]
        last = inputs[0]
        if kind == "relu":
            last["relu"] = True
        elif kind not in ("batch_norm", "dropout"):
            width = last["channels"]
            last = {"channels": width, "relu": False, "name": f"v{len(steps)}", "kind": kind}
            last |= params | {"inputs": [source["name"] for source in inputs]}
            if kind in ("convolution", "dense"):
                last["channels"] = params.get("channels") or params["units"] or CLASSES
                kernel = [params["kernel"]] * 2 if kind == "convolution" else []
                weights = random.standard_normal((last["channels"], width, *kernel), np.float32)
                last["weights"] = weights * (2 / weights[0].size) ** 0.5
                last["bias"] = 0.1 * random.standard_normal(last["channels"], np.float32)
            steps.append(last)
        made[entry["name"]] = last
    return steps


def write_onnx(steps, size, folder):
    import onnx
    from onnx import helper, numpy_helper

    nodes, tensors = [], []
    for step in steps:
        name, inputs, window = step["name"], list(step["inputs"]), {}
        if "weights" in step:
            tensors += [numpy_helper.from_array(step[t], name + t) for t in ("weights", "bias")]
            inputs += [name + "weights", name + "bias"]
        if "stride" in step:
            side, padding = step.get("kernel") or step["size"], step["padding"]
            window = dict(kernel_shape=[side] * 2, strides=[step["stride"]] * 2, pads=[padding] * 4)
        operators = {
            "convolution": [("Conv", window)],
            "max_pool": [("MaxPool", window)],
            "average_pool": [("GlobalAveragePool", {}), ("Flatten", {})],
            "dense": [("Gemm", {"transB": 1})],
            "add": [("Add", {})],
        }[step["kind"]] + [("Relu", {})] * step["relu"]
        for i, (operator, attributes) in enumerate(operators, 1):
            outputs = [name if i == len(operators) else f"{name}_{i}"]
            nodes.append(helper.make_node(operator, inputs, outputs, **attributes))
            inputs = outputs
    ends = [("input", [1, 3, size, size]), (steps[-1]["name"], [1, CLASSES])]
    ends = [[helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, shape)] for n, shape in ends]
    graph, opsets = helper.make_graph(nodes, "net", *ends, tensors), [helper.make_opsetid("", 13)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), folder / "net.onnx")


def write_ncnn(steps, folder):
    """ncnn gives each value one reader, so a Split follows any with more."""
    lines, copies, weights = [], {}, []

    def add(kind, inputs, output, params=""):
        lines.append((f"{kind} {len(lines)}", inputs, [output], params))

    def share(name):
        readers = sum(step["inputs"].count(name) for step in steps)
        copies[name] = [f"{name}_{i}" for i in range(readers)] if readers > 1 else [name]
        if readers > 1:
            lines.append((f"Split {len(lines)}", [name], list(copies[name]), ""))

    add("Input", [], "input")
    share("input")
    for step in steps:
        kind, inputs = step["kind"], [copies[name].pop() for name in step["inputs"]]
        name = "output" if step is steps[-1] else step["name"]
        if "weights" in step:
            weights += [bytes(4), step["weights"].tobytes(), step["bias"].tobytes()]
            count, common = step["weights"].size, f"0={step['channels']} 9={step['relu']:d}"
        if kind == "convolution":
            window = "1={kernel} 3={stride} 4={padding}".format(**step)
            add("Convolution", inputs, name, f"{common} {window} 5=1 6={count}")
        elif kind == "dense":
            add("InnerProduct", inputs, name, f"{common} 1=1 2={count}")
        elif kind == "max_pool":
            add("Pooling", inputs, name, "0=0 1={size} 2={stride} 3={padding} 5=1".format(**step))
        elif kind == "average_pool":
            add("Pooling", inputs, name, "0=1 4=1")
        else:
            add("BinaryOp", inputs, name + "_sum", "0=0")
            add("ReLU", [name + "_sum"], name)
        share(step["name"])
    text = [f"{what} {len(i)} {len(o)} {' '.join(i + o)} {params}" for what, i, o, params in lines]
    counts = f"{len(lines)} {sum(len(line[2]) for line in lines)}"
    (folder / "net.param").write_text("\n".join(["7767517", counts, *text, ""]))
    (folder / "net.bin").write_bytes(b"".join(weights))


def open_ncnn(folder, image, narrow, tiles):
    import ncnn

    net = ncnn.Net()
    net.opt.num_threads = 1
    net.opt.use_fp16_packed = net.opt.use_fp16_storage = net.opt.use_fp16_arithmetic = False
    net.opt.use_bf16_packed = net.opt.use_bf16_storage = narrow
    for size in NCNN_TILES[1:]:
        setattr(net.opt, f"use_winograd{size}_convolution", tiles in ("any", size))
    net.load_param(str(folder / "net.param"))
    net.load_model(str(folder / "net.bin"))

    def run():
        with net.create_extractor() as extractor:
            extractor.input("input", ncnn.Mat(image[0]))
            return np.array(extractor.extract("output")[1])

    return run


def open_mnn(folder, image, narrow, _):
    import _tools  # the converter alone, without its wrapper's reports of usage
    import MNN

    source, model = str(folder / "net.onnx"), str(folder / "net.mnn")
    _tools.mnnconvert(["mnnconvert", "-f", "ONNX", "--modelFile", source, "--MNNModel", model])
    net = MNN.Interpreter(model)
    session = net.createSession({"numThread": 1, "precision": "lowBF" if narrow else "high"})
    given = MNN.Tensor(image.shape, MNN.Halide_Type_Float, image, MNN.Tensor_DimensionType_Caffe)

    def run():
        net.getSessionInput(session).copyFrom(given)
        net.runSession(session)
        return np.array(net.getSessionOutput(session).getData())

    return run


def open_onnxruntime(folder, image, *_):
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "net.onnx", options)
    return lambda: session.run(None, {"input": image})[0]


def open_openvino(folder, image, narrow, _):
    import openvino

    options = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": "bf16" if narrow else "f32"}
    model = openvino.Core().compile_model(folder / "net.onnx", "CPU", options)
    return lambda: model([image])[0]


def serve(peer, folder, precision, repeats):
    """For each line of input, answers with the least time and the scores."""
    answers, folder = os.fdopen(os.dup(1), "w"), Path(folder)
    os.dup2(2, 1)  # engines print as they like
    os.chdir(folder)  # and MNN's converter keeps the weights in a file here
    engine, _, tiles = peer.partition("-")
    image, narrow = np.load(folder / "image.npy"), precision == "bfloat16"
    run = globals()[f"open_{engine}"](folder, image, narrow, tiles)
    for _ in sys.stdin:
        times = []
        for _ in range(1 + int(repeats)):
            start = time.process_time()
            scores = run()
            times.append(1e3 * (time.process_time() - start))
        print(json.dumps([min(times), scores.ravel().tolist()]), file=answers, flush=True)


def wide_share(log):
    counts = re.findall(r"in AVX-512: (\d+) of (\d+)", log)
    return sum(int(wide) for wide, _ in counts) / sum(int(every) for _, every in counts)


def compare(name, args, folder, environment):
    recipe = [args.foschia, "run", HERE / "vgg16.lua", f"network={name}", f"size={args.size}"]
    recipe += [f"precision={args.precision}", "describe=true"]
    network = subprocess.run(recipe, check=True, stdout=subprocess.PIPE, text=True).stdout
    steps = steps_of(json.loads(network))
    write_onnx(steps, args.size, folder)
    write_ncnn(steps, folder)
    shape = (1, 3, args.size, args.size)
    np.save(folder / "image.npy", np.random.default_rng(2).standard_normal(shape, np.float32))

    piped, workers = {"text": True, "env": environment, "stdout": subprocess.PIPE}, {}
    for peer in dict.fromkeys([PEERS[0], *args.peers]):
        command = [sys.executable, __file__, "serve", peer, folder, args.precision, args.repeats]
        with open(folder / peer, "w") as log:
            workers[peer] = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log, **piped)
    own = [Path(args.foschia).parent / "bench/network_time", "1", args.repeats, "1"]
    times, scores, logs = {engine: [] for engine in ["foschia", *workers]}, {}, {}
    for _ in range(args.rounds):
        for peer, worker in workers.items():
            print(file=worker.stdin, flush=True)
            answer = worker.stdout.readline() or sys.exit((folder / peer).read_text())
            least, scores[peer] = json.loads(answer)
            times[peer].append(least)
        done = subprocess.run(own, input=network, check=True, stderr=subprocess.PIPE, **piped)
        times["foschia"].append(float(re.search("infer,(.*)", done.stdout)[1]))
        logs["foschia"] = done.stderr
    for peer, worker in workers.items():
        worker.communicate()
        logs[peer] = (folder / peer).read_text()

    exact = np.array(scores[PEERS[0]])
    errors = {p: f"{abs(s - exact).max() / abs(exact).max():.1e}" for p, s in scores.items()}
    for engine, least in ((engine, min(rounds)) for engine, rounds in times.items()):
        figures = f"{least:.2f},{least / min(times['foschia']):.2f},{errors.get(engine, '')}"
        print(name, engine, figures, f"{wide_share(logs[engine]):.0%}", sep=",", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("foschia", help="the command, such as build/foschia")
    parser.add_argument("--network", nargs="+", default=["vgg16", "resnet18"])
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS)
    parser.add_argument("--size", type=int, default=224)
    parser.add_argument("--avx2", action="store_true", help="hide AVX-512 from every engine")
    parser.add_argument("--precision", choices=["float32", "bfloat16"], default="float32")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--repeats", default="5", help="timed runs in a round")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        library, flags = f"{folder}/avx2_only.so", ["-shared", "-fPIC", "-O2", "-D_GNU_SOURCE"]
        subprocess.run(["cc", *flags, HERE / "avx2_only.c", "-o", library], check=True)
        environment = os.environ | {"LD_AUDIT": library, "OPENBLAS_NUM_THREADS": "1"}
        environment |= {"GLIBC_TUNABLES": WITHOUT_AVX512} if args.avx2 else {"KEEP_AVX512": "1"}
        print("network,engine,ms,ratio,error,avx512")
        for name in args.network:
            compare(name, args, Path(folder), environment)


if __name__ == "__main__":
    if sys.argv[1:2] == ["serve"]:
        serve(*sys.argv[2:])
    else:
        main()
