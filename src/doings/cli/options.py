"""Arguments and options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from doings.home.home import Home
    from doings.pipeline.model import Model

Log = Annotated[list[Path], Argument(help="The log: one or more files, a folder, or - for standard input.")]
HomeFile = Annotated[Path | None, Option("--home", help="The home's home.toml.")]
ModelFile = Annotated[Path | None, Option("--model", help="A model made by train.")]
LabelsFile = Annotated[Path | None, Option("--labels", help="start,end,activity rows; all other time is 'other'.")]
Online = Annotated[bool, Option("--online", help="Use only the past at each moment, as a live service would.")]
Out = Annotated[Path | None, Option("--out", help="Write CSV or Parquet here rather than to the terminal.")]
ModelOut = Annotated[Path, Option("--out", help="Where to write the model.")]
Seed = Annotated[int, Option("--seed", min=0, help="The same seed gives the same result.")]


def load_home(path: Path | None) -> "Home | None":
    from doings.home.home import Home

    return Home.load(path) if path else None


def load_either(model: Path | None, home: Path | None) -> "tuple[Model | None, Home | None]":
    """The model if there is one, and the home: the one given, or else the model's."""
    plan = load_home(home)
    loaded = load_model(model, plan) if model else None
    return loaded, loaded.home if loaded else plan


def load_model(path: Path | None, home: "Home | None") -> "Model":
    """The model in `path`, or with none the one that needs no labels; `home` replaces the model's own."""
    from doings.home.home import Home
    from doings.pipeline.model import Model

    return Model.load(path, home) if path else Model.from_knowledge(home or Home())
