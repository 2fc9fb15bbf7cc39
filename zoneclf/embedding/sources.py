"""Where an encoder's files are, and which revision they are: a commit on the Hugging Face hub, or a folder's hash."""

import hashlib
import os
from pathlib import Path

from zoneclf.db.binaries import cache_folder
from zoneclf.errors import InputError, ZoneclfError, first_line

DEFAULT_ENCODER = "sentence-transformers/LaBSE"

# Settings, vocabularies and plain weights. Code and pickled weights are never fetched.
ENCODER_FILES = ["*.json", "*.txt", "*.model", "*.safetensors"]

PREPARED_FORMAT = 1  # Raise it when `prepare` writes anything else, so that older copies are not read.

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # The hub's client reads this when it is imported.


def full_name(name: str) -> str:
    """Give a folder's absolute path, or a hub name with its owner."""
    folder = Path(name).expanduser()
    if name.strip() and folder.is_dir():
        return str(folder.resolve())
    if not name.strip() or name.startswith((".", "~")) or folder.is_absolute():
        raise InputError(f"There is no encoder folder {name!r}. Pass a folder, or a name such as {DEFAULT_ENCODER}.")
    return name if "/" in name else f"sentence-transformers/{name}"


def is_folder(name: str) -> bool:
    """Tell a folder's full name from a hub name."""
    return Path(name).is_absolute()


def find_revision(name: str) -> str:
    """Give the revision that a full name stands for now, and download a hub encoder that is not cached."""
    if not is_folder(name):
        return _prepared_commit(name) or _snapshot(name, None).name
    if not any(Path(name, settings).exists() for settings in ("modules.json", "config.json")):
        raise InputError(f"{name} holds no encoder (no modules.json or config.json). Pass the model's own folder.")
    return _content_hash(Path(name))


def locate(name: str, revision: str) -> Path:
    """Give the folder that holds this very revision."""
    if not is_folder(name):
        return _snapshot(name, revision)
    if _content_hash(Path(name)) != revision:
        raise InputError(
            f"The encoder folder {name} is gone or has changed, so new vectors would not match the stored ones. "
            "Restore it, or pass --encoder to `zoneclf embed` and train again."
        )
    return Path(name)


def prepared_folder(revision: str) -> Path:
    """Give the place in the user's cache for an encoder's ONNX form."""
    return cache_folder() / "encoders" / f"{revision}-{PREPARED_FORMAT}"


def _prepared_commit(name: str) -> str | None:
    """Give the commit that the hub's cache holds, if it is prepared. This spares the import of the hub's client."""
    from huggingface_hub.constants import HF_HUB_CACHE

    reference = Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "refs", "main")
    commit = reference.read_text() if reference.is_file() else None
    return commit if commit and prepared_folder(commit).exists() else None


def _content_hash(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(path for pattern in ENCODER_FILES for path in folder.rglob(pattern)):
        with path.open("rb") as file:
            digest.update(path.relative_to(folder).as_posix().encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _snapshot(name: str, revision: str | None) -> Path:
    from huggingface_hub import errors, snapshot_download

    def fetch(*, cached: bool) -> Path:
        return Path(snapshot_download(name, revision=revision, allow_patterns=ENCODER_FILES, local_files_only=cached))

    try:
        try:
            return fetch(cached=True)
        except errors.LocalEntryNotFoundError:
            return fetch(cached=False)
    except (errors.HFValidationError, errors.HfHubHTTPError, errors.LocalEntryNotFoundError) as error:
        raise InputError(
            f"There is no encoder {name!r}: it is no folder, is not cached, and the Hugging Face hub does not give it. "
            f"Check the name (for example {DEFAULT_ENCODER}) and the network."
        ) from error
    except Exception as error:  # The hub's client passes on the errors of its HTTP library and of its downloader.
        raise ZoneclfError(
            f"Cannot download the encoder {name}: {first_line(error)}. "
            "Check the network and any proxy (HTTPS_PROXY, with its user and password), or pass a folder as --encoder."
        ) from error
