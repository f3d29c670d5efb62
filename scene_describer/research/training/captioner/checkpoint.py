"""All that a stopped training run needs to go on."""

import json
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from scene_describer.core.errors import InputError

_VERSION = 1


def save_checkpoint(
    path: Path, run: str, ciders: list[float], networks: torch.nn.Module, optimizer: torch.optim.Optimizer
) -> None:
    """`run` is a digest of the recipe, seed, data and base: only the same run may go on."""
    tensors = {f"networks/{name}": tensor for name, tensor in networks.state_dict().items()}
    for index, moments in optimizer.state_dict()["state"].items():
        tensors.update({f"optimizer/{index}/{name}": tensor for name, tensor in moments.items()})
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".part")
    header = json.dumps({"version": _VERSION, "run": run, "val_cider": ciders})
    copies = {name: tensor.to("cpu", copy=True) for name, tensor in tensors.items()}
    save_file(copies, unfinished, {"progress": header})
    unfinished.replace(path)


def resume(path: Path, run: str, networks: torch.nn.Module, optimizer: torch.optim.Optimizer) -> list[float]:
    """Restore the networks and the optimizer, if there is a checkpoint. Gives each finished epoch's CIDEr."""
    if not path.exists():
        return []
    try:
        with safe_open(path, framework="pt") as file:
            header = json.loads((file.metadata() or {})["progress"])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, KeyError, ValueError) as error:
        raise InputError(f"{path} is not a checkpoint: delete it to start afresh") from error
    if (header.get("version"), header.get("run")) != (_VERSION, run):
        raise InputError(
            f"{path} is from a run with other settings or data: delete it, or choose another --output"
        )
    weights: dict[str, torch.Tensor] = {}
    moments: dict[int, dict[str, torch.Tensor]] = {}
    for key, tensor in tensors.items():
        owner, *place, name = key.split("/")
        (weights if owner == "networks" else moments.setdefault(int(place[0]), {}))[name] = tensor
    networks.load_state_dict(weights)
    optimizer.load_state_dict({**optimizer.state_dict(), "state": moments})
    return header["val_cider"]
