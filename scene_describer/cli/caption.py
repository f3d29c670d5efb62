"""`caption`: a one-sentence gist of each object layout or photograph."""

import argparse
import json
import logging
import mimetypes
from collections.abc import Iterator
from pathlib import Path

from tqdm import tqdm

from scene_describer.core.errors import InputError
from scene_describer.core.text_files import printable_name
from scene_describer.language.captions.captioner import DEFAULT_BEAM_SIZE, DEFAULT_VARIANT, Captioner
from scene_describer.language.captions.layout_files import ImageId, read_layouts
from scene_describer.language.captions.photographs import PhotographReader
from scene_describer.sensors.image_files import SUFFIXES

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources", nargs="+", type=Path, metavar="SOURCE",
        help="JSON Lines of layouts, COCO's instances JSON, a photograph or a folder of photographs",
    )  # fmt: skip
    parser.add_argument("--format", choices=("text", "jsonl"), default="text")
    parser.add_argument("--variant", default=DEFAULT_VARIANT, help="default: %(default)s")
    parser.add_argument("--beam-size", type=int, default=DEFAULT_BEAM_SIZE, help="default: %(default)s")
    parser.add_argument(
        "--grounded", action="store_true", help="name only the layout's objects, as the robot does"
    )
    parser.add_argument("--models", type=Path, help="a folder that `train captioner` wrote")
    parser.add_argument(
        "--detector", type=Path, help="a folder with DETR's config.json and model.safetensors"
    )


def run(arguments: argparse.Namespace) -> int:
    files = [file for source in arguments.sources for file in _files_of(source)]
    photographs = [file for file in files if _is_image(file)]
    if photographs and len(photographs) < len(files):
        raise InputError("give either layouts or photographs, not both")
    captioner = Captioner(arguments.variant, models=arguments.models, beam_size=arguments.beam_size)
    captioned = 0
    for image_id, caption in (_of_photographs if photographs else _of_layouts)(files, captioner, arguments):
        captioned += 1
        if not caption:
            _log.warning("image %r has no objects, so it gets no caption", image_id)
        if arguments.format == "jsonl":
            tqdm.write(json.dumps({"image_id": image_id, "caption": caption}))
        else:
            tqdm.write(f"{image_id}: {caption}" if len(photographs) > 1 else caption)
    return 1 if captioned < len(photographs) else 0


def _is_image(file: Path) -> bool:
    """Even of a kind that cannot be read, so that it is reported as that and not as broken JSON."""
    return file.suffix.lower() in SUFFIXES or (mimetypes.guess_type(file)[0] or "").startswith("image/")


def _files_of(source: Path) -> list[Path]:
    if not source.exists():
        raise InputError(f"{source} does not exist")
    if not source.is_dir():
        return [source]
    files = sorted(file for file in source.glob("[!.]*") if _is_image(file))
    if not files:
        raise InputError(f"{source} holds no photographs ({', '.join(SUFFIXES)})")
    return files


def _of_layouts(
    files: list[Path], captioner: Captioner, arguments: argparse.Namespace
) -> Iterator[tuple[ImageId, str]]:
    if captioner.architecture.image:
        raise InputError(f"the variant {arguments.variant} takes photographs, not layouts")
    layouts = [each for file in files for each in read_layouts(file)]
    if not layouts:
        raise InputError(f"no layouts in {', '.join(map(str, files))}")
    for image_id, layout in tqdm(layouts, unit="layout", leave=False, disable=None, delay=1):
        yield image_id, captioner.caption(layout, grounded=arguments.grounded)


def _of_photographs(
    files: list[Path], captioner: Captioner, arguments: argparse.Namespace
) -> Iterator[tuple[ImageId, str]]:
    reader = PhotographReader(
        layout=captioner.architecture.layout or arguments.grounded,
        image_vector=captioner.architecture.image,
        detector=arguments.detector,
    )
    for file in tqdm(files, unit="photograph", leave=False, disable=None, delay=1):
        try:
            seen = reader.read(file)
        except InputError as error:
            _log.error("error: %s", error)
        else:
            yield printable_name(file.stem), captioner.caption(*seen, grounded=arguments.grounded)
