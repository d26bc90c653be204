import pytest
from support.evaluation import EXAMPLE_REQUEST, TOOLS
from support.scripted import scripted_server


@pytest.fixture
def server(project, monkeypatch):
    project.write("tools.py", TOOLS)
    with scripted_server(monkeypatch, {EXAMPLE_REQUEST: [("get_order", {"number": 1042})]}) as running:
        yield running
