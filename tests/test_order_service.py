"""The order service in examples/."""

import base64
import io
import json

import pytest
from PIL import Image
from starlette.testclient import TestClient
from support import REPOSITORY, import_path, python
from support.replies import anthropic_reply

SCRIPT = REPOSITORY / "examples" / "order_service.py"
service = import_path(SCRIPT)


@pytest.fixture
def ask(tmp_path):
    """Makes one call as a user, and gives the content of its result."""
    service.create_database(tmp_path / "orders.db")

    def ask(user, name, approve=None, **arguments):
        (message,) = service.answer_turn(
            anthropic_reply([("c", name, arguments)]), tmp_path / "orders.db", user, approve
        )
        return message["content"][0]["content"]

    return ask


def numbers(content):
    return [order["number"] for order in json.loads(content)["data"]]


def test_each_user_has_their_own_orders(ask):
    assert numbers(ask("customer-1", "find_orders")) == [1001, 1002]
    assert numbers(ask("customer-2", "find_orders")) == [1003]
    for number in (1001, 10**30):
        assert json.loads(ask("customer-2", "get_receipt", number=number)) == {
            "ok": False,
            "error": "NOT_FOUND",
            "hint": f"This customer has no order {number}.",
            "retryable": False,
        }


def test_a_cancellation_needs_approval(ask):
    assert json.loads(ask("customer-1", "cancel_order", lambda call: False, number=1002))["error"] == "DENIED"
    assert numbers(ask("customer-1", "find_orders", status="cancelled")) == []
    assert json.loads(ask("customer-1", "cancel_order", lambda call: True, number=1002))["ok"]
    assert numbers(ask("customer-1", "find_orders", status="cancelled")) == [1002]


def test_nobody_is_asked_to_approve_a_wrong_call(ask):
    assert json.loads(ask("customer-1", "cancel_order", pytest.fail, number="first"))["error"] == "INVALID_ARGUMENTS"


def test_the_receipt_is_an_image(ask):
    _, block = ask("customer-1", "get_receipt", number=1001)
    image = Image.open(io.BytesIO(base64.b64decode(block["source"]["data"])))
    assert image.format == "PNG"
    assert image.getextrema() == (0, 255)


def test_it_runs_with_one_command():
    outcome = python(SCRIPT)
    assert outcome.status == 0
    assert outcome.err == ""
    assert outcome.out.splitlines()[-1].endswith("image/png")


def test_over_mcp_a_token_says_who_is_calling(tmp_path):
    service.create_database(tmp_path / "orders.db")
    server = service.make_server(tmp_path / "orders.db", {"first": "customer-1", "second": "customer-2"})
    app = server.streamable_http_app(stateless_http=True, json_response=True)
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "find_orders"}}

    def call_as(token):
        answer = client.post("/mcp", json=request, headers={"Authorization": f"Bearer {token}"})
        return json.loads(answer.json()["result"]["content"][0]["text"])

    with TestClient(app, base_url="http://127.0.0.1:8000") as client:
        assert [order["number"] for order in call_as("first")["result"]] == [1001, 1002]
        assert [order["number"] for order in call_as("second")["result"]] == [1003]
        assert call_as("guessed")["error"] == "UNAUTHORIZED"
