"""Reads the tables of symbols that gfortran prints for -fdump-fortran-original."""

import re
from typing import Dict, Iterator, List, NamedTuple, Optional


class Type(NamedTuple):
    name: str  # such as REAL or DERIVED
    kind: str  # a number, or the name of a derived type


class Component(NamedTuple):
    type: Type
    elements: int


def _type_in(text: str) -> Type:
    words = text.split() + ['']
    return Type(words[0], words[1])


class Declaration:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self._text = text
        self.type = _type_in(self._field(r'type spec *: \((.*)\)'))
        self.attributes = self._field(r'attributes: \((.*)\)').split()
        self.binding_label = self._field(r"binding_label: '(.*)'")
        self.arguments = self._field(r'Formal arglist:(.*)').split()
        self.shape = self._field(r'Array spec:\(.*?\b(AS_\w+)')
        self.module = self._field(r'USE-ASSOC\((\w+)\)')

    def has(self, *attributes: str) -> bool:
        return any(attribute in self.attributes for attribute in attributes)

    def components(self) -> List[Component]:
        found = []
        for type_text, bounds in re.findall(r'^ *\(\w+ \(([^)]*)\)(?:.* AS_EXPLICIT ([-\d_ ]*))?', self._text, re.M):
            numbers = [int(word.partition('_')[0]) for word in bounds.split()]
            elements = 1
            for lower, upper in zip(numbers[::2], numbers[1::2]):
                elements *= upper - lower + 1
            found.append(Component(_type_in(type_text), elements))
        return found

    def _field(self, pattern: str) -> str:
        found = re.search(pattern, self._text)
        return found.group(1) if found else ''


class Scope:
    """A module, or a procedure."""

    def __init__(self, name: str, outer: Optional['Scope'], table: str) -> None:
        self.name = name
        self.outer = outer
        entries = re.findall(r"^ *symtree: '[^']*' *\|\| symbol: '([^']*)'(.*?)(?=^ *symtree:|\Z)", table, re.M | re.S)
        self.declarations = [Declaration(symbol, text) for symbol, text in entries if 'attributes:' in text]

    def visible(self, name: str) -> Iterator[Declaration]:
        """Innermost first. A derived type shares its name with its constructor."""
        yield from (declaration for declaration in self.declarations if declaration.name == name)
        if self.outer:
            yield from self.outer.visible(name)

    def derived_type(self, name: str) -> Declaration:
        return next(declaration for declaration in self.visible(name) if declaration.has('DERIVED'))


def scopes_in(dump: str) -> List[Scope]:
    scopes = []
    open_scopes: Dict[int, Scope] = {}  # by indentation
    for indent, name, table in re.findall(
        r'^( *)procedure name = (\S+)\n(.*?)(?=^ *code:|^ *Namespace:|\Z)', dump, re.M | re.S
    ):
        open_scopes = {depth: scope for depth, scope in open_scopes.items() if depth < len(indent)}
        scopes.append(Scope(name, open_scopes[max(open_scopes)] if open_scopes else None, table))
        open_scopes[len(indent)] = scopes[-1]
    return scopes
