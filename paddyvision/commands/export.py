"""`paddywatch export`"""

from pathlib import Path

import click

from paddyvision.commands.extra import plain_errors
from paddyvision.modelfile import SHIPPED_MODEL


@click.command("export")
@click.argument("source", required=False, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), default="runs/export", show_default=True
)
@click.option(
    "--format", "formats", type=click.Choice(["onnx", "ncnn"]), multiple=True, help="[default: both]"
)
def command(source: Path | None, out: Path, formats: tuple[str, ...]) -> None:
    """Write a model as ONNX and NCNN, each checked against PyTorch.

    SOURCE is a run's folder, its model.onnx or its checkpoint.pt; without it, the shipped model.
    """
    source = source or SHIPPED_MODEL
    if source.is_dir():
        source /= "model.onnx" if (source / "model.onnx").exists() else "checkpoint.pt"
    with plain_errors():
        from paddyvision.training import exporting, networks

        name, network, calibration, calibrated = networks.load(source)
        if not calibrated:
            click.echo("Warning: a checkpoint has no calibration. Let `train` finish to get it.", err=True)
        if "onnx" in formats or not formats:
            data = exporting.to_onnx(network, name, calibration)
            worst = exporting.check_onnx(data, network, calibration)
            out.mkdir(parents=True, exist_ok=True)
            (out / "model.onnx").write_bytes(data)
            click.echo(f"Wrote {out / 'model.onnx'}, within {worst:.0e} of PyTorch.")
        if "ncnn" in formats or not formats:
            from paddyvision.training.ncnn_export import to_ncnn

            worst = to_ncnn(network, calibration, out)
            click.echo(
                f"Wrote model.param, model.bin and model.json in {out}, within {worst:.0e} of PyTorch."
            )
