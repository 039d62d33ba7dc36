"""Puts Fortran files in the order of their modules, and finds what they include.

Both only look for lines of a known form. A wrong guess costs a compiler's error or a needless rebuild.
"""

import os
import re
from typing import Dict, List, Set

from .workshop import read


def _find(pattern: str, text: str) -> List[str]:
    return re.findall(r'(?:^|;)[ \t\ufeff]*' + pattern, text, re.I | re.M)


def included_by(path: str, folders: List[str]) -> List[str]:
    files = [path]
    for file in files:
        for name in _find(r'''#?[ \t]*include[ \t]*["'<]([^"'>\n]+)''', read(file)):
            candidates = (os.path.abspath(os.path.join(folder, name)) for folder in [os.path.dirname(file)] + folders)
            found = next((candidate for candidate in candidates if os.path.isfile(candidate)), path)
            if found not in files:
                files.append(found)
    return files[1:]


def in_order(paths: List[str], folders: List[str]) -> List[str]:
    texts = {path: '\n'.join(read(file) for file in [path] + included_by(path, folders)).lower() for path in paths}
    definer: Dict[str, str] = {}
    for path, text in texts.items():
        for name in _find(r'(?:module|submodule\s*\(.*\))\s*(\w+)\s*(?:[!;]|$)', text):
            definer.setdefault(name, path)
    ordered: List[str] = []
    begun: Set[str] = set()

    def place(path: str) -> None:
        if path in begun:
            return
        begun.add(path)
        for name in _find(r'(?:use\b(?:\s*,\s*\w+)?[\s:&]*|submodule\s*\((?:\s*\w+\s*:)?\s*)(\w+)', texts[path]):
            place(definer.get(name, path))
        ordered.append(path)

    for path in paths:
        place(path)
    return ordered
