"""What a mangled name tells of its function."""
import re
from typing import Dict, List, Optional

from .process import answer_of

NAMES_PER_COMMAND = 50
# nvcc puts this before a private instance of a library's template, which spoils the name for c++filt.
BEFORE_STD = re.compile(r'\d+_INTERNAL_\w+?_[0-9a-f]{8}(?=St\d)')


def is_of_library(symbol: str) -> bool:
    return bool(re.match(r'_ZZ?N?[KVRO]*(St|9__gnu_cxx)', BEFORE_STD.sub('', symbol)))


def demangled(symbols: List[str]) -> Dict[str, str]:
    names = []
    for start in range(0, len(symbols), NAMES_PER_COMMAND):
        batch = [BEFORE_STD.sub('', symbol) for symbol in symbols[start:start + NAMES_PER_COMMAND]]
        names += answer_of(['c++filt'] + batch).splitlines() or batch
    # nvcc puts a file's private functions in a namespace of its own.
    return {symbol: re.sub(r'_INTERNAL_\w+::', '', name) for symbol, name in zip(symbols, names)}


def parameter_types(name: str) -> Optional[List[str]]:
    """Those in a demangled name, or None if it does not end in a list that can be read."""
    text = re.sub(r'( const| volatile| &&?)*$', '', name)
    if not text.endswith(')'):
        return None
    types: List[str] = []
    depth, end = 0, len(text) - 1
    for index in reversed(range(len(text))):
        depth += (text[index] in ')>]}') - (text[index] in '(<[{')
        if depth == 0 or (depth == 1 and text[index] == ','):
            types.insert(0, text[index + 1:end].strip())
            end = index
        if depth == 0:
            return [each for each in types if each] if text[index] == '(' else None
    return None


def parameter_type(name: str, index: int, count: int) -> str:
    """Of a function that has `count` parameters in machine code. Empty if it is not known."""
    types = parameter_types(name)
    if types is None or not 0 <= count - len(types) <= 2:
        return ''
    hidden = count - len(types)  # `this`, and the place for the result
    return 'hidden&' if index < hidden else types[index - hidden]
