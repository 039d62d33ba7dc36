"""@FILE arguments, by gcc's rules. Unlike in a shell, a backslash also escapes inside single quotes."""
import codecs
import os
import re
from typing import List, Tuple

from .errors import UsageError

WORD = re.compile(r'''(?:\\.|"(?:\\.|[^\\"])*"|'(?:\\.|[^\\'])*'|[^\s\\])+''', re.DOTALL | re.ASCII)
QUOTED_OR_PLAIN = re.compile(r'''"((?:\\.|[^\\"])*)"|'((?:\\.|[^\\'])*)'|(\\.|.)''', re.DOTALL)


def _unquote(word: str) -> str:
    without_quotes = ''.join(''.join(groups) for groups in QUOTED_OR_PLAIN.findall(word))
    return re.sub(r'\\(.)', r'\1', without_quotes, flags=re.DOTALL)


def _read(path: str) -> List[str]:
    try:
        with open(path, 'rb') as file:
            content = file.read()
    except OSError as error:
        raise UsageError(f'cannot read the response file {path}: {error.strerror}') from error
    if content.startswith(codecs.BOM_UTF8):
        content = content[len(codecs.BOM_UTF8):]
    return [_unquote(word) for word in WORD.findall(os.fsdecode(content))]


def expand(words: List[str], being_read: Tuple[str, ...] = ()) -> List[str]:
    """Replaces each @FILE with the words in it."""
    expanded = []
    for word in words:
        if not word.startswith('@'):
            expanded.append(word)
        elif word in being_read:
            raise UsageError(f'the response file {word[1:]} names itself')
        else:
            expanded += expand(_read(word[1:]), being_read + (word,))
    return expanded


def write(path: str, words: List[str]) -> None:
    with open(path, 'wb') as file:
        for word in words:
            file.write(os.fsencode('"' + re.sub(r'([\\"])', r'\\\1', word) + '"\n'))
