"""Kernels in the C++ dialect. They get the compilers, and so the code, that they would get at run time."""

from typing import Dict, List

from gpurt_cxx.errors import UsageError

from .objects import Code, Kernel, Unit
from .workshop import Workshop, read

CHECK_BOUNDS = '-DGPURT_CHECK_BOUNDS'


def newest_nvidia(gpus: List[str]) -> List[str]:
    """The one whose PTX is kept for later GPUs, if there is any."""
    return sorted((gpu for gpu in gpus if gpu.startswith('sm_')), key=lambda gpu: int(gpu[3:]))[-1:]


def _quoted(option: str) -> str:
    """As gpurt_kernel_create reads its options."""
    quote = '"' if "'" in option else "'"
    return quote + option + quote


class Source:
    def __init__(self, shop: Workshop, path: str, options: List[str]) -> None:
        self._shop = shop
        self._path = path
        self._options = options
        self._facts: Dict[str, List[str]] = {}
        for line in read(shop.ask_kernel_compiler('facts', ['describe', path, self._line([])])).splitlines():
            fact, _, subject = line.partition(' ')
            self._facts.setdefault(fact, []).append(subject)
        self.kernels = self._facts.get('kernel', [])
        self.headers = self._facts.get('header', [])

    def defines(self, name: str) -> bool:
        return name.partition('<')[0] in self.kernels + self._facts.get('function', [])

    def compile(self, targets: List[str]) -> Unit:
        arguments = self._shop.arguments
        if not self.kernels:
            raise UsageError(
                f'{self._path} has no kernel. Mark one with GPURT_KERNEL, or name a template or a function '
                'inside an #if with --kernel=NAME'
            )
        always_checks = any(option.partition('=')[0] == CHECK_BOUNDS for option in self._options)
        choices = [False] if 'views' not in self._facts else [True] if always_checks else [False, True]
        codes = []
        for target in targets + [gpu.replace('sm_', 'compute_') for gpu in newest_nvidia(targets)]:
            flags = arguments.cpu + arguments.contraction() if target == 'host' else arguments.contraction()
            if target.startswith(('sm_', 'compute_')):
                flags = [] if arguments.fuses else ['-fmad=false']
            for checks in choices:
                line = self._line(flags + ([CHECK_BOUNDS] if checks else []))
                path = self._shop.ask_kernel_compiler('code', ['compile', self._path, line, target, *self.kernels])
                codes.append(Code(target, checks, path))
        flags = [fact.upper() for fact in ('teams', 'prints') if fact in self._facts]
        return Unit([self._path], [Kernel(name, [], []) for name in self.kernels], codes, flags)

    def _line(self, further: List[str]) -> str:
        return ' '.join(_quoted(option) for option in self._options + further)


def read_sources(shop: Workshop) -> List[Source]:
    sources = [Source(shop, path, shop.arguments.preprocessor) for path in shop.arguments.cxx_files]
    for name in shop.arguments.further_kernels:
        # Only the compiler sees a function that a macro writes.
        holders = [source for source in sources if source.defines(name)] or sources
        if len(holders) != 1:
            raise UsageError(f'--kernel={name} must name a function of exactly one of the C++ files')
        if name not in holders[0].kernels:
            holders[0].kernels.append(name)
    return sources
