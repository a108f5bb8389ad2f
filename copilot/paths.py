"""Where Tactful keeps its files. None of them is inside the user's project."""

import os
from pathlib import Path

import platformdirs


def cache_dir() -> Path:
    """What can be rebuilt: the plugin, the index, a downloaded Lean."""
    chosen = os.environ.get("TACTFUL_CACHE_DIR") or platformdirs.user_cache_dir("tactful")
    return Path(chosen).absolute()  # Lean and Lake are given it, and run in other folders.


def data_dir() -> Path:
    """What the user would miss: added and learned models, and the choice among them."""
    return Path(os.environ.get("TACTFUL_DATA_DIR") or platformdirs.user_data_dir("tactful"))


def shipped_models() -> Path:
    """The checkout's `models/` folder, which a wheel carries inside the package."""
    package = Path(__file__).parent
    return package / "shipped" if (package / "shipped").is_dir() else package.parent / "models"
