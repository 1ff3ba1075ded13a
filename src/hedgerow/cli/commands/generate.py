"""``hedgerow generate``."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

import hedgerow as hr
from hedgerow.cli.options import Clusters, Load, Save, Seed, TrainingOptions, make_choice_option
from hedgerow.cli.output import OutputOptions, validate_output_paths
from hedgerow.cli.reading import InputOptions, OptionalData
from hedgerow.cli.terminal import print_text
from hedgerow.communities import AFFINITY_NAMES
from hedgerow.core.errors import InputError, counted
from hedgerow.core.runtime.formatting import format_percent
from hedgerow.core.runtime.progress import logger, track_stage
from hedgerow.generators import METHODS
from hedgerow.io.detection import resolve_output_format
lazy from hedgerow.core.hypergraph import Hypergraph
lazy from hedgerow.generators import SampleSummary


@dataclass
class GeneratorOptions(TrainingOptions):
    """The options that only some models have."""

    labelling: Annotated[
        str | None, make_choice_option("For shuffle, what is equally likely", ("stub", "vertex"))
    ] = None
    node_level: Annotated[float | None, typer.Option(help="For hyperdk: 0, 1 (the default), 2 or 2.5.")] = (
        None
    )
    edge_level: Annotated[int | None, typer.Option(help="For hyperdk: 0 or 1 (the default).")] = None
    affinity: Annotated[str | None, make_choice_option("For blockmodel", AFFINITY_NAMES)] = None
    n_clusters: Clusters = None
    plant: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="For blockmodel: plant random clusters, in this share of groups."),
    ] = None
    microcanonical: Annotated[
        bool | None,
        typer.Option("--microcanonical", help="For blockmodel: keep degrees and profile counts exactly."),
    ] = None
    preset: Annotated[str | None, make_choice_option("For janus and janus-nc", ("fast", "s", "m"))] = None
    keep_copies: Annotated[
        bool | None,
        typer.Option("--keep-copies", help="Let janus and janus-nc return real groups, as published."),
    ] = None
    cross_attention: Annotated[bool | None, typer.Option(help="Without it: the ablation of Janus.")] = None


@dataclass
class _LoadOptions:
    """The settings that apply to a saved model."""

    keep_copies: bool
    device: str


def run_generate(
    reading: InputOptions,
    out: OutputOptions,
    settings: GeneratorOptions,
    data: OptionalData = None,
    model: Annotated[str, make_choice_option("Model", METHODS)] = METHODS.default,
    samples: Annotated[
        int | None, typer.Option(min=1, help="Write this many, into the directory -o.")
    ] = None,
    anonymous_ids: Annotated[
        bool, typer.Option("--anonymous-ids", help="Renumber the nodes at random.")
    ] = False,
    save: Save = None,
    load: Load = None,
    seed: Seed = 0,
) -> None:
    """Make synthetic data like yours, and say how much of it is copied."""
    if data is None and load is None:
        raise InputError("Name a file of groups to learn from, or a saved model with --load.")
    output_paths = _list_output_paths(out.output, samples)
    validate_output_paths([save, out.output], [data, load, reading.aliases])
    if out.output is not None and out.output.is_dir():
        validate_output_paths([save, *output_paths], [data, load, reading.aliases])
        validate_output_paths(_find_stale_samples(out.output, output_paths), [data, load, reading.aliases])
    H = None if data is None else reading.read_hypergraph(data)
    generator: Any
    if H is not None and load is None:
        generator = _fit_generator(model, settings, H, seed, save, out.output)
    else:
        generator = hr.generators.load(
            str(load), random_state=seed, **settings.build_method_kwargs("a saved model", _LoadOptions)[0]
        )
    if save is not None:
        generator.save(save)
        logger.info("Saved the model to %s", save)
    hypergraphs = generator.samples(samples or 1)
    summary = generator.summarize_samples(hypergraphs, real=H)
    if anonymous_ids:
        key = hypergraphs[0] if H is None else H
        hypergraphs = [hr.generators.anonymous(sample, random_state=seed, key=key) for sample in hypergraphs]
    for sample, path in zip(hypergraphs, output_paths, strict=False):
        path.parent.mkdir(exist_ok=True)
        hr.write(sample, path)
    if out.output is not None and out.output.is_dir():
        for path in _find_stale_samples(out.output, output_paths):
            path.unlink()
            logger.info("Removed %s, a sample of an earlier run.", path)
    if out.is_piped:
        hr.write(hypergraphs[0], "-")
        logger.info(_describe_copy_share(summary))

    def print_summary() -> None:
        counts = f"{counted(summary.hyperedges, 'group')} on {counted(summary.nodes, 'node')}"
        print_text(f"Made {counts}. {_describe_copy_share(summary)}")
        if out.output is None:
            print_text("Write them with -o synthetic.txt.")

    out.finish(summary.to_dict(), print_summary)


def _list_output_paths(output: Path | None, samples: int | None) -> list[Path]:
    """Return the files to write."""
    if samples is None or (samples == 1 and (output is None or output.suffix)):
        if output is None:
            return []
        resolve_output_format(output)
        return [output]
    if output is None or output.is_file():
        raise InputError("--samples writes a file for each sample. Name a directory for them with -o.")
    return [output / f"sample-{number:0{len(str(samples))}}.txt" for number in range(1, samples + 1)]


def _find_stale_samples(output_directory: Path, output_paths: list[Path]) -> list[Path]:
    """Return the samples of an earlier run that `output_paths` do not overwrite."""
    samples = {path for path in output_directory.iterdir() if re.fullmatch(r"sample-\d+\.txt", path.name)}
    return sorted(samples - set(output_paths))


def _fit_generator(
    model: str, settings: GeneratorOptions, H: Hypergraph, seed: int, save: Path | None, output: Path | None
) -> Any:
    generator_class = METHODS[model]
    if save is not None and not hasattr(generator_class, "save"):
        raise InputError(
            f"Only janus and janus-nc are trained and saved; {model} is fitted afresh each time."
        )
    options = settings.build_method_kwargs(f"--model {model}", generator_class)[0]
    checkpoint_directory = None
    if (
        hasattr(generator_class, "checkpoint")
        and "checkpoint" not in options
        and (output_path := save or output)
    ):
        checkpoint_directory = options["checkpoint"] = output_path.with_name(
            f".{output_path.name}.hedgerow-checkpoint"
        )
    with track_stage("Fitting"):
        generator = generator_class(random_state=seed, **options).fit(H)
    if checkpoint_directory is not None:
        shutil.rmtree(checkpoint_directory, ignore_errors=True)
    return generator


def _describe_copy_share(summary: SampleSummary) -> str:
    if summary.copy_share is None:
        return "Copy share: unknown. It needs DATA, and few enough nodes to align."
    text = f"Copy share: {format_percent(summary.copy_share)} of the groups of three or more are real ones."
    return (
        f"{text} At least: the nodes are new, and were matched by their structure."
        if summary.aligned
        else text
    )
