"""Fuzz one target with atheris: `python benchmarks/fuzz.py TARGET -max_total_time=600`.

The targets are `docstring`, `example`, `fix`, `source` and `changes`. The last two compare source with import.
"""

import sys
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
sys.dont_write_bytecode = True

with atheris.instrument_imports(include=["schemagen"]):
    import schemagen.project.batches
    from support.fuzz_targets import TARGETS

    # The commands load their code only when they run, which would be too late to instrument it.
    import schemagen.cli.check_command
    import schemagen.cli.export_command
    import schemagen.source.tools.schema_reader  # noqa: F401

target = TARGETS[sys.argv[1]]


def run_one(data: bytes) -> None:
    target(data)


# An input that takes five seconds is a hang. A grammar makes a choice with each byte, so inputs start at full length.
atheris.Setup([sys.argv[0], "-timeout=5", "-max_len=200", "-len_control=0", *sys.argv[2:]], run_one)
atheris.Fuzz()
