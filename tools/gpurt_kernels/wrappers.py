"""Writes the C++ through which the entry points call Fortran's kernels.

A wrapper has the kernel's signature as the library checks it. It passes the address of each parameter to a
caller, which knows how Fortran takes them. For a GPU the two are compiled apart, the caller as for the CPU.
"""

from typing import Dict, List, NamedTuple

from .declarations import Declaration, Scope, Type

MOST_ARGUMENTS = 128
MOST_INDICES = 7
MOST_VALUES = 16
INTEGERS = {'1': 'signed char', '2': 'short', '4': 'int', '8': 'long'}
REALS = {'4': 'float', '8': 'double'}
ADDRESS = Type('DERIVED', 'c_ptr')


class Unfit(Exception):
    """Its text continues "the procedure cannot be a kernel, since"."""


class Passed(NamedTuple):
    """How one dummy argument travels."""

    wrapper: str  # its type in the wrapper
    fortran: str  # its type, or that of its elements, as Fortran has it
    by_value: bool
    is_array: bool
    description: str


def is_kernel(scope: Scope) -> bool:
    procedure = next(scope.visible(scope.name), None)
    if not procedure or not procedure.has('BIND(C)') or not procedure.arguments:
        return False
    index = next(scope.visible(procedure.arguments[0]))
    return index.type.name == 'INTEGER' and not index.shape and not index.has('DUMMY(OUT)', 'DUMMY(INOUT)')


def _spelling(of: Type) -> str:
    return f'type({of.kind})' if of.name == 'DERIVED' else f'{of.name.lower()}({of.kind})'


class Wrappers:
    def __init__(self) -> None:
        self._structs: Dict[str, str] = {}  # by their members
        self._callers: List[str] = []
        self._prototypes: List[str] = []
        self._wrappers: List[str] = []
        self.names: List[str] = []
        self.caller_names: List[str] = []

    def add(self, scope: Scope) -> List[str]:
        """Gives a description of each parameter."""
        procedure = next(scope.visible(scope.name))
        passed = [self._passed(next(scope.visible(name)), scope) for name in procedure.arguments]
        if len(passed) > MOST_ARGUMENTS + MOST_INDICES:
            raise Unfit(
                f'it has {len(passed)} arguments. Group some in a derived type, to leave at most {MOST_ARGUMENTS}'
            )
        number = len(self.names)
        self.names.append(f'gpurt_kernel{number}')
        self.caller_names.append(f'gpurt_call{number}')
        returned = self._type(procedure.type, scope, 'its result') if procedure.has('FUNCTION') else 'void'
        self._add_caller(procedure.binding_label, returned, passed)
        self._add_wrapper(self._reduced(procedure.type, scope) if procedure.has('FUNCTION') else 'void', passed)
        return [each.description for each in passed]

    def for_cpu(self) -> str:
        return '\n'.join(
            self._definitions() + [line.replace('LINKAGE', 'static inline') for line in self._callers] + self._wrappers
        )

    def for_gpu(self) -> str:
        return '\n'.join(self._definitions() + [f'extern "C" {line};' for line in self._prototypes] + self._wrappers)

    def callers(self) -> str:
        linkage = 'extern "C" __attribute__((always_inline))'
        return '\n'.join(self._definitions() + [line.replace('LINKAGE', linkage) for line in self._callers])

    def _definitions(self) -> List[str]:
        return [f'struct {name} {{ {members} }};' for members, name in self._structs.items()]

    def _type(self, of: Type, scope: Scope, subject: str) -> str:
        if of.name in ('INTEGER', 'LOGICAL') and of.kind in INTEGERS:
            return INTEGERS[of.kind]
        if of.name in ('REAL', 'COMPLEX') and of.kind in REALS:
            return ('__complex__ ' if of.name == 'COMPLEX' else '') + REALS[of.kind]
        if of == ADDRESS:
            return 'void*'
        if of.name != 'DERIVED' or of.kind == 'c_funptr':
            raise Unfit(
                f'{subject} has the type {"character" if of.name == "CHARACTER" else _spelling(of)}. Use integers, '
                'reals and complex numbers of up to 8 bytes, logicals, type(c_ptr) and bind(c) types'
            )
        if len({each.module for each in scope.visible(of.kind) if each.has('DERIVED')}) > 1:
            raise Unfit(
                f'two modules that it sees have a type named {of.kind}. Use only one of them, or rename the other type'
            )
        members = [
            f'{"char" if each.type.name == "CHARACTER" else self._type(each.type, scope, "a part of " + subject)} '
            f'm{place}[{each.elements}];'
            for place, each in enumerate(scope.derived_type(of.kind).components())
        ]
        return self._structs.setdefault(' '.join(members), f'gpurt_type{len(self._structs)}')

    def _passed(self, dummy: Declaration, scope: Scope) -> Passed:
        subject = f'its argument "{dummy.name}"'
        if dummy.has('PROCEDURE', 'EXTERNAL', 'OPTIONAL', 'POINTER', 'ALLOCATABLE'):
            raise Unfit(f'{subject} is a procedure, optional, a pointer or allocatable. Pass plain values and arrays')
        if dummy.shape not in ('', 'AS_EXPLICIT', 'AS_ASSUMED_SIZE'):
            raise Unfit(
                f'{subject} has an assumed shape or rank. Give its bounds, as in {dummy.name}(0:n + 1), and pass n'
            )
        if not dummy.shape and not dummy.has('VALUE', 'DUMMY(IN)', 'DUMMY(OUT)', 'DUMMY(INOUT)'):
            raise Unfit(
                f'{subject} does not say whether it is changed. Declare it with value or intent(in), or with '
                'intent(inout) if it is an element of a device array'
            )
        fortran = self._type(dummy.type, scope, subject)
        is_array = bool(dummy.shape) or dummy.has('DUMMY(OUT)', 'DUMMY(INOUT)')
        element = fortran
        if dummy.type.name == 'COMPLEX':
            element = f'gpurt::Complex<{REALS[dummy.type.kind]}>'
        elif dummy.type.name == 'LOGICAL' and (not is_array or dummy.type.kind == '1'):
            element = 'bool'
        form = (
            'an array' if dummy.shape else 'one element of a device array, such as a(1:1),' if is_array else 'a scalar'
        )
        return Passed(
            element + ('*' if is_array else ''),
            fortran,
            dummy.has('VALUE'),
            is_array,
            f'"{dummy.name}", {form} of {_spelling(dummy.type)}',
        )

    def _reduced(self, result: Type, scope: Scope) -> str:
        parts = [result]
        if result.name == 'DERIVED':
            parts = [each.type for each in scope.derived_type(result.kind).components() for _ in range(each.elements)]
        if (
            result == ADDRESS
            or len(parts) > MOST_VALUES
            or len(set(parts)) != 1
            or parts[0].name not in ('INTEGER', 'REAL')
            or parts[0].kind not in REALS
        ):
            raise Unfit(
                'its result cannot be reduced. Return an integer or a real of 4 or 8 bytes, or a bind(c) type that '
                f'holds up to {MOST_VALUES} of one kind'
            )
        number = self._type(parts[0], scope, 'its result')
        return f'gpurt::Values<{", ".join([number] * len(parts))}>' if result.name == 'DERIVED' else number

    def _add_caller(self, label: str, returned: str, passed: List[Passed]) -> None:
        number = len(self._prototypes)
        self._prototypes.append(
            f'void {self.caller_names[-1]}(void* result{"".join(f", void* p{k}" for k in range(len(passed)))})'
        )
        types = ', '.join(each.fortran + ('' if each.by_value else '*') for each in passed)
        body = []
        values = []
        for k, each in enumerate(passed):
            if each.wrapper == 'bool':
                body.append(f'{each.fortran} flag{k} = *(bool*)p{k};')
                values.append(f'flag{k}' if each.by_value else f'&flag{k}')
            elif each.is_array and each.fortran in self._structs.values():
                # The library has checked this. It lets a GPU move two members at once.
                values.append(
                    f'({each.fortran}*)(sizeof({each.fortran}) % 16 == 0 ? __builtin_assume_aligned(p{k}, 16) : p{k})'
                )
            else:
                values.append(f'{"*" if each.by_value else ""}({each.fortran}*)p{k}')
        call = f'gpurt_fortran{number}({", ".join(values)})'
        body.append(
            f'{call};'
            if returned == 'void'
            else f'{returned} value = {call}; __builtin_memcpy(result, &value, sizeof value);'
        )
        self._callers += [
            f'extern "C" {returned} gpurt_fortran{number}({types}) __asm__("{label}");',
            f'LINKAGE {self._prototypes[-1]} {{ {" ".join(body)} }}',
        ]

    def _add_wrapper(self, returned: str, passed: List[Passed]) -> None:
        parameters = ', '.join(f'{each.wrapper} p{k}' for k, each in enumerate(passed))
        addresses = ''.join(f', {"" if each.is_array else "&"}p{k}' for k, each in enumerate(passed))
        caller = self.caller_names[-1]
        body = (
            f'{caller}(nullptr{addresses});'
            if returned == 'void'
            else f'{returned} result; {caller}(&result{addresses}); return result;'
        )
        self._wrappers.append(f'GPURT_KERNEL {returned} {self.names[-1]}({parameters}) {{ {body} }}')
