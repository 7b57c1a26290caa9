# /// script
# requires-python = ">=3.10"
# dependencies = ["numpy>=2", "open_clip_torch>=2.27", "pillow", "torch>=2.6", "transformers"]
# ///
"""Scores an exported benchmark with an OpenCLIP model, and writes an answers file.

tacit benchmarks export spatial --output spatial
uv run score_open_clip.py spatial --model ViT-B-32 --pretrained laion2b_s34b_b79k -o a.jsonl
tacit benchmarks answers spatial a.jsonl --model "CLIP ViT-B/32"
"""

import argparse
import json
import sys
from pathlib import Path
from typing import TypedDict

import numpy as np
import open_clip
import torch
from PIL import Image


class Item(TypedDict, total=False):
    question: str
    filename: str
    original_filename: str
    caption_options: list[str]


class Scorer:
    """Gives the cosine similarity of an item's image to each of its options."""

    def __init__(self, name: str, pretrained: str | None, device: str) -> None:
        # Unlike create_model, this refuses to fall back on random weights.
        model, self.preprocess = open_clip.create_model_from_pretrained(
            name, pretrained, device=device
        )
        self.model = model.eval()
        self.tokenizer = open_clip.get_tokenizer(name)
        self.device = device
        self.embedded: dict[str, torch.Tensor] = {}

    def score(self, folder: Path, item: Item) -> list[float]:
        # The paper's authors put the options in lower case.
        question = item.get("question", "")
        options = [f"{question} {option}".strip().lower() for option in item["caption_options"]]
        if new := [option for option in options if option not in self.embedded]:
            tokens = self.tokenizer(new).to(self.device)
            self.embedded.update(
                zip(new, self.model.encode_text(tokens, normalize=True), strict=True)
            )
        with Image.open(folder / item["filename"]) as image:
            pixels = self.preprocess(image.convert("RGB")).unsqueeze(0).to(self.device)
        photo = self.model.encode_image(pixels, normalize=True)[0]
        return [float(self.embedded[option] @ photo) for option in options]


def allow_numpy_numbers() -> None:
    """Lets a checkpoint hold NumPy's numbers beside its weights, as LAION's scaling models do.

    Turning `weights_only` off would load them too, but would let a checkpoint run any code.
    """
    rebuild_number = np.float64().__reduce__()[0]
    number_types = [type(np.dtype(name)) for name in ("float32", "float64", "int32", "int64")]
    # NumPy 1, which wrote those checkpoints, had the function under another name.
    under_old_name = (rebuild_number, "numpy.core.multiarray.scalar")
    torch.serialization.add_safe_globals([rebuild_number, under_old_name, np.dtype, *number_types])


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="what `tacit benchmarks export` wrote")
    parser.add_argument(
        "--model", required=True, help="such as ViT-B-32 or hf-hub:timm/ViT-B-16-SigLIP"
    )
    parser.add_argument(
        "--pretrained", help="a tag or a checkpoint; a model from hf-hub: needs none"
    )
    parser.add_argument("--device", default=best_device(), help="default: %(default)s")
    parser.add_argument(
        "--output", "-o", type=Path, required=True, help="the answers file to write"
    )
    args = parser.parse_args()

    items_file = args.folder / "benchmark.json"
    if not items_file.is_file():
        parser.error(f"there is no {items_file}; give a folder that Tacit has exported")
    if args.pretrained is None and not args.model.startswith(("hf-hub:", "local-dir:")):
        parser.error("this model needs --pretrained, or its weights would be random")
    items: list[Item] = json.loads(items_file.read_text(encoding="utf-8"))
    allow_numpy_numbers()
    scorer = Scorer(args.model, args.pretrained, args.device)
    with torch.inference_mode(), args.output.open("w", encoding="utf-8") as output:
        for position, item in enumerate(items):
            row = {
                "item": position,
                "original_filename": item["original_filename"],
                "scores": scorer.score(args.folder, item),
            }
            print(json.dumps(row), file=output, flush=True)
            print(f"\r{position + 1} of {len(items)}", end="", file=sys.stderr)
    print(f"\nWrote {args.output}.", file=sys.stderr)


if __name__ == "__main__":
    main()
