"""Fuzz one parser with atheris: `python benchmarks/fuzz.py docstring|example|fix|source -max_total_time=600`."""

import sys
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
sys.dont_write_bytecode = True

with atheris.instrument_imports(include=["schemagen"]):
    from fuzz_targets import TARGETS

    import schemagen.cli.check_command
    import schemagen.cli.export_command  # noqa: F401

target = TARGETS[sys.argv[1]]
# An input that takes five seconds is a hang.
atheris.Setup([sys.argv[0], "-timeout=5", "-max_len=200", *sys.argv[2:]], lambda data: target(data))
atheris.Fuzz()
