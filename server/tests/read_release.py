"""Reads a release with `datasets` and with `mlcroissant`, and prints each one's rows as JSON."""

import json
import sys
from pathlib import Path

import datasets
import mlcroissant
from PIL.Image import Image


def kind(image: Image | None) -> str | None:
    return "null" if image is None else image.format


folder = Path(sys.argv[1])
by_datasets = [
    [split, row["caption"], kind(row["image"])]
    for split, rows in datasets.load_dataset(str(folder)).items()
    for row in rows
]
croissant = mlcroissant.Dataset(folder / "croissant.json")
by_croissant = [
    [split, row[f"{split}/caption"].decode(), kind(row[f"{split}/image"])]
    for split in (records.uuid for records in croissant.metadata.record_sets)
    for row in croissant.records(split)
]
json.dump({"datasets": sorted(by_datasets), "mlcroissant": sorted(by_croissant)}, sys.stdout)
