"""`braincurves init`: a copy of the book, from the installed package."""

import shutil
from pathlib import Path

from braincurves.book.carried import FOLDER_IN_PACKAGE, carried_files
from braincurves.core.errors import InputError


def book_source() -> Path:
    """The wheel's copy of the book, or the clone of an editable install."""
    package = Path(__file__).resolve().parents[1]
    for folder in (package / FOLDER_IN_PACKAGE, package.parents[1]):
        if (folder / "_toc.yml").is_file():
            return folder
    raise InputError(f"{package} was installed without the book. Install braincurves again.")


def write_book(folder: Path) -> int:
    """Fill a new or empty folder, whole or not at all, and return the number of files."""
    folder = folder.expanduser().resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        cause = "is not empty" if folder.is_dir() else "is a file"
        raise InputError(f"{folder} {cause}. Name a new or empty folder.")
    source = book_source()
    files = carried_files(source)
    new_folders = [path for path in (folder, *folder.parents) if not path.exists()]
    # In place, not by renaming a scratch folder: an empty one may be where the user's shell is.
    folder.mkdir(parents=True, exist_ok=True)
    try:
        for file in files:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / file, folder / file)  # without a read-only install's modes
    except BaseException:
        for entry in {folder / file.parts[0] for file in files}:
            if entry.is_dir():
                shutil.rmtree(entry)
            else:
                entry.unlink(missing_ok=True)
        for path in new_folders:
            path.rmdir()
        raise
    return len(files)
