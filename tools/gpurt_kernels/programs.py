"""Finds the compilers and their libraries, and says what to install if one is missing."""

import glob
import os
import re
import shutil
from typing import List, NamedTuple, Optional

from gpurt_cxx.errors import UsageError
from gpurt_cxx.process import answer_of

OLDEST_FLANG = 22
LLVM_PACKAGES = ' '.join(f'{name}-{OLDEST_FLANG}' for name in ('flang', 'clang', 'llvm', 'lld'))


class Installation(NamedTuple):
    """What gpurt's build tells the tool."""

    version: str
    include_folders: List[str]
    kernel_compiler: str


def required(program: str, purpose: str, remedy: str) -> str:
    found = shutil.which(program)
    if not found:
        raise UsageError(f'{purpose} needs {program}, which was not found; {remedy}')
    return os.path.abspath(found)


def binutil(name: str) -> str:
    return required(name, 'making an object', 'install binutils')


def c_compiler() -> str:
    return required('cc', 'making an object', 'install gcc')


def gfortran() -> str:
    program = required(os.environ.get('GPURT_FC') or 'gfortran', 'Fortran', 'install gfortran, or name it in GPURT_FC')
    if 'GNU Fortran' not in answer_of([program, '--version']):
        raise UsageError(f'{program} is not gfortran; name one in GPURT_FC. Only the kernels need it')
    # Its link-time optimizer reads only the objects of its own version.
    if not shutil.which(answer_of([program, '-print-prog-name=cc1plus']).strip()):
        raise UsageError(f'Fortran needs the g++ of the same version as {program}; install that')
    return program


class Llvm(NamedTuple):
    """One release's programs, which share a folder."""

    flang: str

    def program(self, name: str) -> str:
        return required(
            os.path.join(os.path.dirname(self.flang), name),
            'Fortran for a GPU',
            f'install the rest of that LLVM. On Debian that is: apt install {LLVM_PACKAGES}',
        )

    def can_check(self) -> bool:
        return all(shutil.which(name, path=os.path.dirname(self.flang)) for name in ('clang', 'llvm-link', 'opt'))


def _flang_version(program: str) -> int:
    found = re.search(r'flang(?:-new)? version (\d+)', answer_of([program, '--version']))
    return int(found.group(1)) if found else 0


def find_llvm() -> Optional[Llvm]:
    """That of GPURT_FLANG, or else of the newest Flang on PATH that will do."""
    chosen = os.environ.get('GPURT_FLANG')
    if chosen:
        program = required(chosen, 'GPURT_FLANG', 'name a Flang there, or unset it')
        if _flang_version(program) < OLDEST_FLANG:
            raise UsageError(f'GPURT_FLANG is {chosen}, which is not Flang {OLDEST_FLANG} or later; name one that is')
        return Llvm(os.path.realpath(program))
    named = {
        os.path.realpath(path)
        for folder in os.get_exec_path()
        for path in glob.glob(glob.escape(folder) + '/flang*')
        if re.search(r'/flang(-\d+)?$', path)
    }
    version, newest = max(((_flang_version(program), program) for program in named), default=(0, ''))
    return Llvm(newest) if version >= OLDEST_FLANG else None


def required_llvm(gpus: List[str]) -> Llvm:
    llvm = find_llvm()
    if not llvm:
        raise UsageError(
            f'Fortran for {",".join(gpus)} needs Flang {OLDEST_FLANG} or later. On Debian: apt install '
            f'{LLVM_PACKAGES}. Or name one in GPURT_FLANG, or compile with --for=host'
        )
    return llvm


def _first_match(patterns: List[str], missing: str) -> str:
    for pattern in patterns:
        for path in sorted(glob.glob(pattern), reverse=True):
            return path
    raise UsageError(missing)


def _cuda_file(name: str) -> str:
    beside_nvcc = re.findall(r'^#\$ TOP=(.*)', answer_of(['nvcc', '--dryrun', '-x', 'cu', '-c', os.devnull]), re.M)
    roots = [os.environ.get('CUDA_HOME', ''), *beside_nvcc, '/usr/local/cuda', '/usr/lib/cuda', '/usr']
    return _first_match(
        [f'{glob.escape(root)}/{name}' for root in roots if root],
        f"Fortran for NVIDIA's GPUs needs {name} of the CUDA toolkit; install that, or set CUDA_HOME",
    )


def ptxas() -> str:
    return _cuda_file('bin/ptxas')


def nvidia_maths() -> str:
    return _cuda_file('nvvm/libdevice/libdevice.10.bc')


def amd_maths() -> str:
    roots = [
        glob.escape(os.environ.get('ROCM_PATH') or '/opt/rocm'),
        '/usr/lib/*',
        '/usr/lib*/clang/*',
        '/usr/lib/llvm-*/lib/clang/*',
    ]
    return _first_match(
        [root + '/amdgcn/bitcode/ocml.bc' for root in roots],
        "Fortran for AMD's GPUs needs ROCm's device libraries; install rocm-device-libs, or set ROCM_PATH",
    )
