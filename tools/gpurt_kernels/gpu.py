"""Makes each GPU's code with LLVM: clang compiles the entry points, and the Fortran is inlined into them."""

import re
from typing import List, Match, NamedTuple

from gpurt_cxx.errors import UsageError

from . import programs
from .cxx import newest_nvidia
from .flang import maths_function
from .objects import Code
from .programs import Llvm
from .workshop import Workshop, own_file, read

# Every ROCm since 4 loads it.
AMD_CODE_VERSION = 4
GLOBAL = r'@(?:[\w.$]+|"[^"]*")'


class Source(NamedTuple):
    path: str  # C++, with the kernels
    kernels: List[str]
    callers: str = ''  # a module for the CPU, with what those call
    variables: List[str] = []


def _with_vendor_maths(module: str, is_amd: bool) -> str:
    def vendors(found: Match[str]) -> str:
        function = maths_function(found.group(1))
        if not function:
            return found.group(0)
        name, width = function
        return f'@__ocml_{name}_f{width}(' if is_amd else f'@__nv_{name}{"f" if width == "32" else ""}('

    lines = re.sub(r'@([\w.]+)\(', vendors, module).splitlines()
    # An intrinsic and a plain function may now have one name.
    declarations = {re.findall(GLOBAL, line)[0]: line for line in lines if line.startswith('declare ')}
    return '\n'.join([line for line in lines if not line.startswith('declare ')] + list(declarations.values()))


def _with_device_memory(module: str, variables: List[str]) -> str:
    """Puts every global in the GPU's address space 1. The library writes the variables, and kernels only read them."""
    defined = set(re.findall(rf'^({GLOBAL}) = ', module, re.M))
    module = re.sub(
        rf'(?<!^){GLOBAL}',
        lambda use: (
            f'addrspacecast (ptr addrspace(1) {use.group(0)} to ptr)' if use.group(0) in defined else use.group(0)
        ),
        module,
        flags=re.M,
    )

    def moved(found: Match[str]) -> str:
        name, linkage, kind = found.groups()
        if name[1:] in variables:
            return f'{name} = protected addrspace(1) externally_initialized constant '
        return f'{name} = {linkage}addrspace(1) {kind} '

    return re.sub(rf'^({GLOBAL}) = (.*?)\b(global|constant) ', moved, module, flags=re.M)


def _for_amd(module: str, gpu: str) -> str:
    """Puts local variables in address space 5, and sets the switches that the maths library reads."""
    module = re.sub(
        r'^( *)%([\w.]+) = (alloca .*?, align \d+).*',
        r'\1%own.\2 = \3, addrspace(5)\n\1%\2 = addrspacecast ptr addrspace(5) %own.\2 to ptr',
        module,
        flags=re.M,
    )
    version = int(gpu[3:-2]) * 1000 + int(gpu[-2], 16) * 100 + int(gpu[-1], 16)
    switches = {
        'finite_only_opt': 'i8 0',
        'unsafe_math_opt': 'i8 0',
        'daz_opt': 'i8 0',
        'correctly_rounded_sqrt32': 'i8 1',
        'ISA_version': f'i32 {version}',
        'ABI_version': f'i32 {AMD_CODE_VERSION * 100}',
    }
    return module + ''.join(f'\n@__oclc_{name} = addrspace(4) constant {value}' for name, value in switches.items())


def _retargeted(source: Source, entries: str, gpu: str) -> str:
    module = re.sub(
        r'^(target |!llvm\.module\.flags|\$).*|.*@llvm\.lifetime\..*|,? comdat(\(.*?\))?|"(target|tune)-\w+"="[^"]*"',
        '',
        source.callers,
        flags=re.M,
    )
    is_amd = gpu.startswith('gfx')
    module = _with_device_memory(_with_vendor_maths(module, is_amd), source.variables)
    return '\n'.join(re.findall(r'^target .*', entries, re.M) + [_for_amd(module, gpu) if is_amd else module, ''])


def _optimized(shop: Workshop, llvm: Llvm, source: Source, text: str, gpu: str) -> str:
    is_amd = gpu.startswith('gfx')
    language = (
        ['-x', 'hip', f'-mcode-object-version={AMD_CODE_VERSION}']
        if is_amd
        else ['-x', 'cuda', '-Wno-unknown-cuda-version']
    )
    entries = read(
        shop.make(
            'entries.ll',
            [
                llvm.program('clang'),
                *language,
                '--offload-device-only',
                f'--offload-arch={gpu}',
                '-nogpuinc',
                '-nogpulib',
                '-S',
                '-emit-llvm',
                '-std=c++17',
                '-O3',
                '-Xclang',
                '-disable-llvm-passes',
                '-w',
                '-ffp-contract=off',
                '-include',
                own_file('gpu_builtins.hpp'),
                text,
            ],
        )
    )
    # clang has chosen a version of PTX without knowing the toolkit.
    entries = re.sub(r',?\+ptx\d+,?', '', entries)
    link = [llvm.program('llvm-link'), '--suppress-warnings']
    joined = shop.make(
        'joined.bc',
        link + [shop.write('entries.ll', entries), shop.write('callers.ll', _retargeted(source, entries, gpu))],
    )
    maths = programs.amd_maths() if is_amd else programs.nvidia_maths()
    whole = shop.make('whole.bc', link + ['--only-needed', joined, maths])
    public = re.findall(r'^define .*_kernel void @(\w+)', entries, re.M) + ['gpurt_signatures'] + source.variables
    return shop.make(
        'optimized.bc',
        [
            llvm.program('opt'),
            f'-mcpu={gpu}',
            '-passes=internalize,default<O3>',
            '-internalize-public-api-list=' + ','.join(public),
            whole,
        ],
    )


def compile_for_all(shop: Workshop, llvm: Llvm, source: Source) -> List[Code]:
    gpus = shop.arguments.gpus
    for variable in source.variables:
        if not re.search(rf'^@{variable} = (?!external )', source.callers, re.M):
            raise UsageError(
                f'a kernel reads the variable {variable}, which Flang stores differently from gfortran. Make it an '
                'ordinary module variable, without EQUIVALENCE'
            )
    codes = []
    for gpu in gpus:
        text = shop.ask_kernel_compiler('entries.cpp', ['surround', source.path, '', gpu, *source.kernels])
        generate = [llvm.program('llc'), '-O3', f'-mcpu={gpu}', _optimized(shop, llvm, source, text, gpu)]
        if gpu.startswith('gfx'):
            relocatable = shop.make('code.o', generate + ['-filetype=obj'])
            codes.append(
                Code(gpu, False, shop.make('code', [llvm.program('ld.lld'), '-shared', '--no-undefined', relocatable]))
            )
            continue
        ptx = shop.make('code.ptx', generate + ([] if shop.arguments.fuses else ['-nvptx-fma-level=0']))
        codes.append(Code(gpu, False, shop.make('code', [programs.ptxas(), f'-arch={gpu}', ptx])))
        if gpu in newest_nvidia(gpus):
            codes.append(Code(gpu.replace('sm_', 'compute_'), False, ptx))
    return codes
