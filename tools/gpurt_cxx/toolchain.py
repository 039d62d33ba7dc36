"""Finds the compilers, and chooses the architectures."""
import glob
import os
import re
import shlex
import shutil
from typing import List, NamedTuple, Tuple

from .errors import UsageError
from .installation import Installation
from .process import answer_of, report

HIPCC_FOR_AMD = ['env', 'HIP_PLATFORM=amd']


class Toolchain(NamedTuple):
    backend: str  # host, cuda or hip
    architectures: List[str]
    host: List[str]  # the host compiler, after any wrapper such as ccache
    nvcc: str
    hipcc: str
    cuda_clang: str  # empty where nvcc compiles for CUDA

    def target(self) -> str:
        return ','.join(self.architectures) or 'host'

    def uses_nvcc(self) -> bool:
        return self.backend == 'cuda' and not self.cuda_clang

    def cuda_setting(self, name: str) -> str:
        """nvcc on PATH may be a link or a wrapper, so it is asked where its toolkit is."""
        found = re.search(rf'^#\$ {name}=(.*)', answer_of([self.nvcc, '--dryrun', '-x', 'cu', '-c', os.devnull]), re.M)
        return found.group(1) if found else ''

    def vendor_libraries(self) -> List[str]:
        """What the objects need at link time besides libgpurt."""
        if self.backend == 'cuda':
            folders = [word for word in shlex.split(self.cuda_setting('LIBRARIES')) if not word.endswith('/stubs')]
            return folders + ['-lcudart_static', '-ldl', '-lrt', '-lpthread']
        if self.backend == 'hip':
            rocm = os.path.normpath(os.path.realpath(shutil.which(self.hipcc) or self.hipcc) + '/../../lib')
            is_own_folder = os.path.exists(rocm + '/libamdhip64.so')
            return ([f'-L{rocm}', f'-Wl,-rpath,{rocm}'] if is_own_folder else []) + ['-lamdhip64']
        return []


def split_compiler(command: List[str]) -> Tuple[List[str], List[str]]:
    """Splits a command such as ccache g++ -m64 into the programs and the rest."""
    count = next((index for index, word in enumerate(command) if word.startswith(('-', '@'))), len(command))
    return command[:count], command[count:]


def host_command() -> List[str]:
    """GPURT_CXX is a program, whose name may have spaces, or else a command as make's CXX is."""
    text = os.environ.get('GPURT_CXX', '').strip() or 'c++'
    try:
        return [text] if shutil.which(text) else shlex.split(text)
    except ValueError as error:
        raise UsageError(f'GPURT_CXX is no command: {error}') from error


def present_architectures(vendor: str) -> List[str]:
    """The architectures of this machine's GPUs."""
    if vendor == 'cuda':
        listed = answer_of(['nvidia-smi', '--query-gpu=compute_cap', '--format=csv,noheader'])
        return sorted({f'sm_{major}{minor}' for major, minor in re.findall(r'^(\d+)\.(\d)$', listed, re.M)})
    listed = answer_of(['rocm_agent_enumerator']) if os.path.exists('/dev/kfd') else ''
    return sorted(set(re.findall(r'^gfx\S+$', listed, re.M)) - {'gfx000'})


def _usual(vendor: str, hipcc: str) -> List[str]:
    """The architectures for a machine without a GPU."""
    if vendor == 'cuda':
        return ['sm_75', 'sm_90']
    probe = HIPCC_FOR_AMD + [hipcc, '-x', 'hip', '-###', '-c', os.devnull]
    newer = []
    for architecture in ('gfx942', 'gfx1100'):
        commands = answer_of(probe + ['--offload-arch=' + architecture])
        if commands and 'error:' not in commands:
            newer.append(architecture)
    return ['gfx90a', 'gfx1030'] + newer


def _best_backend(installation: Installation) -> str:
    usable = []
    for vendor, compiler in (('cuda', installation.nvcc), ('hip', installation.hipcc)):
        if not shutil.which(compiler):
            continue
        if vendor in installation.backends:
            if present_architectures(vendor):
                return vendor
            usable.append(vendor)
        elif present_architectures(vendor):
            report(f'gpurt-c++: passing over a GPU, since this libgpurt was built without {vendor}')
    return usable[0] if usable else 'host'


def _newest_clang() -> str:
    """Distributions install clang++-22 beside an older clang++."""
    numbered = [path for folder in os.get_exec_path() for path in glob.glob(glob.escape(folder) + '/clang++-*')
                if re.search(r'\+\+-\d+$', path)]
    candidates = [(int(path.rpartition('-')[2]), path) for path in numbered]
    plain = shutil.which('clang++')
    if plain:
        candidates.insert(0, (clang_version(plain), plain))
    if not candidates:
        raise UsageError('no clang++ is on PATH; install clang, or give its path as the CUDA compiler')
    return max(candidates, key=lambda candidate: candidate[0])[1]


def clang_version(program: str) -> int:
    """The major version, or 0 if this is no clang."""
    found = re.search(r'clang version (\d+)', answer_of([program, '--version']))
    return int(found.group(1)) if found else 0


def _with_cuda_compiler(toolchain: Toolchain, wanted: str) -> Toolchain:
    if wanted in ('', 'nvcc'):
        return toolchain
    clang = _newest_clang() if wanted == 'clang' else wanted
    version = clang_version(clang)
    if version == 0:
        raise UsageError(f'"{wanted}" is no CUDA compiler; give nvcc, clang, or the name or path of a clang++')
    if version < 22:
        raise UsageError(f'{clang} is clang {version}, and CUDA needs clang 22 or later; install that, or use nvcc')
    return toolchain._replace(cuda_clang=clang)


def choose(target: str, cuda_compiler: str, host: List[str], installation: Installation) -> Toolchain:
    target = target.lower()
    if target in ('', 'auto'):
        target = _best_backend(installation)
    if target in ('host', 'cuda', 'hip'):
        backend = target
    elif re.fullmatch(r'(sm_\d+[af]?,)+', target + ','):
        backend = 'cuda'
    elif re.fullmatch(r'(gfx[0-9a-z:+-]+,)+', target + ','):
        backend = 'hip'
    else:
        raise UsageError(f'"{target}" is no target; give auto, host, cuda, hip, or one vendor\'s architectures, as in '
                         'sm_80,sm_90')

    toolchain = Toolchain(backend, [], host, installation.nvcc, installation.hipcc, '')
    if backend == 'host':
        return toolchain
    if backend == 'cuda' and not shutil.which(toolchain.nvcc):
        raise UsageError(f"{target} needs nvcc; put the CUDA toolkit's bin folder on PATH")
    if backend == 'hip' and not shutil.which(toolchain.hipcc):
        raise UsageError(f"{target} needs hipcc; install it, or put ROCm's bin folder on PATH")
    if backend not in installation.backends:
        raise UsageError(f'this libgpurt was built without {backend}; rebuild it, or compile with --for=host')
    architectures = (target.split(',') if target != backend else
                     present_architectures(backend) or _usual(backend, toolchain.hipcc))
    toolchain = toolchain._replace(architectures=architectures)
    return _with_cuda_compiler(toolchain, cuda_compiler) if backend == 'cuda' else toolchain
