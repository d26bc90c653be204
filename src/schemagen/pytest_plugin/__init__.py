"""`pytest --schemagen`. Every pytest run loads this file, so it only adds the flag."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--schemagen", action="store_true", help="add a test for each tool, and for each recorded case")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("schemagen"):
        config.pluginmanager.import_plugin("schemagen.pytest_plugin.collection")
