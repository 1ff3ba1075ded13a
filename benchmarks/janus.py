"""Janus.

The data sets and the figures marked "paper" are those of Di Pasquale, Antelmi, Polato and Spagnuolo (2026). One run is
long, so ``python -m benchmarks.janus SET VARIANT`` does it alone and keeps its result in ``build/``. The table shows
the runs that it finds there.
"""

import json
import resource
import sys
import time

import numpy as np
import torch

import hedgerow as hr
from benchmarks.generators import SETS, compute_mean_scores, read_dataset, read_published_scores, sample_twins
from benchmarks.harness import ROOT

VARIANTS = {"JanusNC": ("10 h 43", "9 min 33"), "Janus": ("11 h 38", "42 s")}
"""With the paper's times to train and to sample, on a GPU and a data set that it does not name."""
UNCONSTRAINED = ("HyperPA", "NaivePA", "SubsetSampling", "THera")


def get_result_path(name, variant):
    return ROOT / "build" / f"{name}.{variant}.json"


def run_training(name, variant):
    """Train once, then draw five samples with copies and five without."""
    H = read_dataset(name)
    on_gpu = torch.cuda.is_available()
    clock = time.perf_counter if on_gpu or torch.get_num_threads() > 1 else time.process_time
    start = clock()
    model = getattr(hr.generators, variant)(random_state=0).fit(H)
    machine = torch.cuda.get_device_name() if on_gpu else f"CPU, {torch.get_num_threads()} thread"
    result = {"machine": machine, "training": clock() - start}
    for model.keep_copies in (True, False):
        start = clock()
        samples = model.samples(5, n_jobs=1)
        scores = {"sampling": (clock() - start) / 5, "peak MB": resource.getrusage(0).ru_maxrss / 1024}
        result[f"keep={model.keep_copies}"] = scores | compute_mean_scores(
            H, samples, aligned=model.renames_nodes
        )
        get_result_path(name, variant).parent.mkdir(exist_ok=True)
        get_result_path(name, variant).write_text(json.dumps(result))


def five_sets():
    """The fast preset beside the paper and the twin.

    Means of five samples from one training run; lower HNS and HPD are closer. "Best baseline" is the lowest published
    figure of that variant's setting. Our copy share counts groups of three or more, and for Janus is a lower bound
    after alignment; the paper's counts all groups. Times on one thread are CPU seconds.
    The fast preset takes the count of each size from the data and keeps its most frequent draws;
    the paper does neither.
    """
    for name in SETS:
        H = read_dataset(name)
        paper = read_published_scores(name)

        def build_row(model, scores, *rest, name=name):
            values = name, model, scores["hns"], scores["hpd"], scores.get("copies"), *rest
            header = "data", "model", "HNS", "HPD", "copy share", "training", "a sample", "peak MB", "machine"
            return dict(zip(header, values, strict=False))

        for variant, times in VARIANTS.items():
            baselines = [
                s
                for m, s in paper.items()
                if m not in VARIANTS and (m in UNCONSTRAINED) == (variant == "Janus")
            ]
            yield build_row(
                "best baseline (paper)", {key: min(s[key] for s in baselines) for key in ("hns", "hpd")}
            )
            copies = paper[variant]["intersection"] / H.n_edges if variant == "JanusNC" else None
            yield build_row(f"{variant} (paper)", paper[variant] | {"copies": copies}, *times)
            result = (
                json.loads(get_result_path(name, variant).read_text())
                if get_result_path(name, variant).exists()
                else {}
            )
            for key, label in (("keep=True", "with copies"), ("keep=False", "without")):
                if (measured := result.get(key)) is None:
                    yield build_row(f"{variant}, {label}", {"hns": "not run", "hpd": "not run"})
                    continue
                costs = (
                    f"{result['training']:.0f} s",
                    f"{measured['sampling']:.0f} s",
                    round(measured["peak MB"]),
                )
                yield build_row(f"{variant}, {label}", measured, *costs, result["machine"])
        start = time.process_time()
        with hr.workers(1):
            samples = sample_twins(name)
        seconds = f"{(time.process_time() - start) / 5:.1f} s"
        yield build_row("**Twin**", compute_mean_scores(H, samples), "none", seconds, None, "CPU, 1 thread")


def gpu():
    """On a GPU.

    Milliseconds for a step of each stage on email-Enron, in mixed precision, over 30 steps after a first run. The gap
    is the largest between latents that the same weights draw from the same noise on the GPU and on the CPU, over their
    standard deviation; it is taken for the fast preset only, since the others take 1,000 steps.
    """
    H = read_dataset("email-Enron")
    for preset in ("fast", "s", "m"):
        for _ in range(2):
            model = hr.generators.Janus(preset=preset, max_iter=30, device="cuda", random_state=0).fit(H)
        steps = [1000 * history.seconds / history.n_steps for history in model.histories_]
        row = {
            "preset": preset,
            "autoencoder": steps[0],
            "diffusion": steps[1],
            "GPU": torch.cuda.get_device_name(),
        }
        if preset == "fast":
            devices = map(model.network_.diffusion.to, ("cuda", "cpu"))
            there, here = (
                on.draw_latents([(64, 8), (64, 16)], None, np.random.default_rng(0))[0].cpu()
                for on in devices
            )
            row["gap to the CPU"] = float((there - here).abs().max() / here.std())
        yield row


# `gpu` has no published figures; `python -m benchmarks janus.gpu` prints them.
TABLES = [five_sets]

if __name__ == "__main__":
    run_training(*sys.argv[1:])
