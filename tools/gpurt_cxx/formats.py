"""Describes the formats in a GPU's code that NVIDIA's printf does not have."""
import re
from typing import List

from .ptx import Module

STRING = re.compile(r'\.b8 ([\w$]+)\[\d+\] = \{([\d, ]+)\};')
CONVERSION = re.compile(r'%[-+ #0-9*]*(\.[0-9*]*)?(hh|[ztj])?[a-zA-Z%]')
REMEDIES = {None: 'write the precision in digits', 'hh': 'leave out the hh'}


def find(ptx: str, module: Module) -> List[str]:
    """One warning for each line of source that has such a format."""
    warnings = []
    for symbol, codes in STRING.findall(ptx) if 'vprintf' in module.calls_of else []:
        text = ''.join(chr(int(code)) for code in codes.split(','))
        lacking = [found for found in CONVERSION.finditer(text) if found.group(1) == '.*' or found.group(2)]
        for place in module.places_that_pass(symbol, 'vprintf') if lacking else []:
            remedy = REMEDIES.get(lacking[0].group(2), 'cast the value, and use %lld or %llu')
            warnings.append(f"{place.file}:{place.line}: warning: printf on NVIDIA's GPUs does not have "
                            f'{lacking[0].group(0)}, and prints other text than the CPU; {remedy}')
    return warnings
