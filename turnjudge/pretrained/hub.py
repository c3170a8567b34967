"""Finding a pretrained model's files, by its name on the model hub or in a folder."""

from importlib.util import find_spec
from pathlib import Path

from turnjudge.audio.remote import stamp_of
from turnjudge.errors import TurnjudgeError, log

CONFIG, WEIGHTS, TOKENIZER = "config.json", "model.safetensors", "tokenizer.json"


class UnusableModel(TurnjudgeError):
    """A fault of the installation, which no recording is to blame for."""


def require_extra(what: str, *modules: str) -> None:
    if not all(map(find_spec, ("safetensors", "huggingface_hub", *modules))):
        raise UnusableModel(f'{what} need an extra. In turnjudge\'s folder: pip install ".[neural]"')


def name_or_folder(given: str) -> str:
    """What tables and models record. A folder's path is made absolute, so that it never passes for a name."""
    return str(Path(given).resolve()) if Path(given).is_dir() else str(given)


def stamps_of(name: str) -> list[str]:
    """They change with the files of a folder. A name's files stay as they were fetched."""
    files = sorted(Path(name).iterdir()) if Path(name).is_absolute() and Path(name).is_dir() else []
    return [stamp_of(file) for file in files if file.is_file()]


def locate(name: str, file: str, cure: str) -> Path:
    """Once a file is in the cache, the network is never used again."""
    if Path(name).is_absolute():
        return Path(name, file)
    from huggingface_hub import hf_hub_download, logging, try_to_load_from_cache

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # without a network, it would report each of its attempts
    try:
        if isinstance(cached := try_to_load_from_cache(name, file), str):
            return Path(cached)
        log.info("Fetching %s of %s, once.", file, name)
        return Path(hf_hub_download(name, file))
    except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
        reason = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0].partition('. ')[0]}"
        raise UnusableModel(f"{name}: is no folder, and its {file} could not be fetched ({reason}). {cure}") from None
    finally:
        logging.set_verbosity(verbosity)
