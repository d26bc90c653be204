"""No credential reaches a definition, and a harmless default stays."""

import json
import re

import pytest
from support import IMPORTS, PROVIDERS, closed, load, toolset_of

from schemagen.credentials.text import MASK, mask_source, mask_text
from schemagen.readers.declaration import Policy
from schemagen.readers.live import read_callables

SECRET = "hunter2x9"
CLASSES = f"""
class Db(BaseModel):
    host: str = "db.example"
    password: str = "{SECRET}"
class Aliased(BaseModel):
    password: str = Field("{SECRET}", alias="p", examples=["{SECRET}"])
class Renamed(BaseModel):
    p: str = Field("{SECRET}", validation_alias=AliasChoices("q", "api_key"))
class Outer(BaseModel):
    inner: list[Db] = [Db()]
class Shown(BaseModel):
    model_config = ConfigDict(json_schema_extra={{"examples": [{{"k": "{SECRET}"}}]}})
    k: SecretStr
class Key(BaseModel):
    value: str = "{SECRET}"
@dataclass
class Login:
    user: str = "ann"
    clientSecret: str = "{SECRET}"
class Pair(NamedTuple):
    user: str = "ann"
    passwd: str = "{SECRET}"
class HoldsPair(BaseModel):
    pair: Pair = Pair()
"""
LEAKS = """
db: Db = Db()
db: Aliased = Aliased()
db: Any = Aliased()
db: Renamed = Renamed()
db: Outer = Outer()
db: Login | None = Login()
db: HoldsPair = HoldsPair()
db: Shown
db: Annotated[Aliased, Field(examples=[{"p": "SECRET"}])]
api_key: Key
headers: dict[str, str] = {"Authorization": "SECRET"}
headers: dict[str, str] = {"X-Api-Key": "SECRET"}
headers: dict[str, str] = {"Cookie": "id=SECRET"}
headers: dict[str, str] = {"X-Custom": "Bearer SECRET"}
headers: list[tuple[str, str]] = [("X-Auth-Token", "SECRET")]
headers: list[str] = ["Authorization: SECRET"]
env: list[dict] = [{"name": "PGPASSWORD", "value": "SECRET"}]
options: dict = {"a": [{"b": {"dbPass": "SECRET"}}]}
options: str = '{"api_key": "SECRET"}'
command: list[str] = ["--password", "SECRET"]
command: str = "login --api-key SECRET"
hf_token: str = "SECRET"
acme_token: str = "SECRET"
HF_TOKEN: bytes = b"SECRET"
licence_key: str = "SECRET"
weather_key: str = "9f2c7d1eSECRET"
api_keys: list[str] = ["SECRET"]
password2: str = "SECRET"
secret_value: str = "SECRET"
api_key_prod: str = "SECRET"
password_for_db: str = "SECRET"
sendgrid_key: str = "SECRET"
header: tuple[str, str] = ("Authorization", "SECRET")
url: str = "https://ann:a/SECRET@db.example/shop"
url: str = "https://maps.example/?key=SECRET"
pwd: str = "SECRET"
auth: tuple[str, str] = ("ann", "SECRET")
cookies: dict = {"session": "SECRET"}
url: str = "postgres://ann:SECRET@db.example/shop"
url: str = "redis://:SECRET@db.example"
url: str = "https://api.example/v1?page=1&access_token=SECRET"
dsn: str = "Server=db;Password=SECRET;"
dsn: str = "host=db password=SECRET"
value: str = "sk-live-SECRET"
value: str = "ghp_0123456789SECRET"
password: str = Field("SECRET", alias="p")
p: str = Field("SECRET", validation_alias=AliasChoices("q", "password"))
password: str = Field(examples=["SECRET"])
password: Annotated[str, Field(examples=["SECRET"])] | None = None
url: str = Field(examples=["https://a.example", "https://ann:SECRET@a.example"])
password: str = Field(json_schema_extra={"example": "SECRET"})
password: str = Field(json_schema_extra={"default": "SECRET"})
host: str = Field(json_schema_extra={"x-api-key": "SECRET"})
value: SecretStr = Field(examples=["SECRET"])
value: SecretStr = SecretStr("SECRET")
session_id: str = "a81fSECRET"
password: str = Field("SECRET", description="It is SECRET by default.")
url: str = Field(description="Such as mysql://ann:SECRET@db.example")
""".replace("SECRET", SECRET)
HARMLESS = {
    "max_tokens: int": 100,
    "max_credentials: int": 5,
    "pat: str": "*.py",
    "token: str": "USDC",
    "token: str ": "usd-coin",
    "pin: int": 13,
    "pin: str": "GPIO17",
    "session_id: str": "default",
    "key: str ": "report_2024q1",
    "credentials: str": "service-account-2.json",
    "note: str ": "Such as Function2.GITHUB_TOKEN=TOKEN2.",
    "prompt: str ": "Basic HTML page",
    "max_token: int": 100,
    "cost_per_token: float": 0.5,
    "page_token: str": "CgkI4f2c7d1e9a8b",
    "eos_token: str": "</s>",
    "image_token: str": "<image>",
    "stop_tokens: list[str]": ["END", "stop"],
    "token_type: str": "access",
    "swap_token: str": "USDC",
    "secret_name: str": "prod/db",
    "api_key_env: str": "OPENAI_API_KEY",
    "password_length: int": 16,
    "use_password: bool": True,
    "api_key: str": "",
    "key: str": "created_at",
    "sort_key: str": "name",
    "object_key: str": "reports/2024/q1.csv",
    "cache_key: str": "reports2024",
    "page: str": "https://example.com:8443/@ann/posts",
    "auth: str": "basic",
    'auth: Literal["custom", "other"]': "custom",
    "author: str": "Ann",
    "pwd: str": ".",
    "ssh_key: str": "~/.ssh/id_rsa",
    "url: str": "https://api.example:8443/v1?email=ann@example.com&page_token=abc",
    "url: str ": "https://{user}:{password}@db.example?api_key={key}",
    "remote: str": "ssh://git@example.com/shop.git",
    "headers: dict": {"Accept": "application/json"},
    "options: dict": {"password": None, "max_tokens": 5},
    "columns: list[str]": ["password", "email"],
    "note: str": "Authorization: Requires a role. Send `Authorization: Bearer $TOKEN`.",
    "prompt: str": "Basic information. Enter password: now",
}


def source_of(parameter, docstring="Connect."):
    return f'{CLASSES}\n@tool\ndef connect({parameter}):\n    """{docstring}\n    """\n'


@pytest.mark.parametrize("parameter", LEAKS.strip().splitlines())
def test_a_credential_is_not_exported_and_is_reported(project, parameter):
    assert SECRET not in json.dumps(toolset_of(source_of(parameter)).definitions("mcp"))
    project.write("tools.py", IMPORTS + source_of(parameter))
    assert ("withheld-credential", "connect") in project.findings("--import", "--require=none")


@pytest.mark.parametrize(
    "parameter",
    [
        'pin: str = "4821"',
        "pin: int = 4821",
        'password: str = "admin"',
        'passphrase: str = "correct horse battery"',
        'api_key: str = "QwErTyUiOpAs"',
    ],
)
def test_a_plain_value_is_withheld_only_under_a_name_that_leaves_no_doubt(parameter):
    (node,) = toolset_of(f"@tool\ndef connect({parameter}): ...")["connect"].input_schema["properties"].values()
    assert "default" not in node


@pytest.mark.parametrize(("parameter", "default"), HARMLESS.items())
def test_a_harmless_default_stays(parameter, default):
    tools = toolset_of(f"@tool\ndef connect({parameter} = {default!r}): ...")
    (node,) = tools["connect"].input_schema["properties"].values()
    assert node["default"] == default


@pytest.mark.parametrize("mode", ["--import", "--no-import"])
def test_only_what_holds_the_credential_goes(project, mode):
    parameters = f'db: Db = Db(), url: str = Field("a", examples=["https://a.example", "https://a:{SECRET}@a.example"])'
    project.write("tools.py", IMPORTS + source_of(parameters))
    (definition,) = project.run("export", "--provider=anthropic", "--require=none", mode).json()
    assert definition["input_schema"] == closed(
        {
            "db": closed({"host": {"type": "string", "default": "db.example"}, "password": {"type": "string"}}),
            "url": {"type": "string", "default": "a", "examples": ["https://a.example"]},
        }
    )


def test_the_function_still_gets_its_default():
    tools = toolset_of(f"{CLASSES}\n@tool\ndef connect(db: Db = Db()):\n    return db.password")
    assert tools.call("connect", {}).data == SECRET


def test_an_output_schema_has_no_credential():
    tools = toolset_of(f"{CLASSES}\n@tool\ndef connect() -> Aliased: ...")
    assert tools["connect"].output_schema == {"type": "object", "properties": {"p": {"type": "string"}}}


@pytest.mark.parametrize("mode", ["--import", "--no-import"])
@pytest.mark.parametrize(
    "field",
    [
        f'password: str = Field(examples=["{SECRET}"])',
        f'password: Annotated[str, Field(examples=["{SECRET}"])]',
        f'password: str\n    model_config = {{"json_schema_extra": {{"examples": [{{"password": "{SECRET}"}}]}}}}',
    ],
)
def test_a_credential_in_an_output_schema_is_reported_and_not_stored(project, field, mode):
    project.write("tools.py", f"{IMPORTS}class Login(BaseModel):\n    {field}\n@tool\ndef get_login() -> Login: ...")
    assert ("withheld-credential", "get_login") in project.findings(mode, "--require=none")
    assert files_with(SECRET, project) == []


def test_a_written_output_schema_has_no_credential(project):
    result = {"type": "object", "properties": {"password": {"type": "string", "examples": [SECRET]}}}
    project.write("tools.json", json.dumps([{"name": "get_login", "inputSchema": closed({}), "outputSchema": result}]))
    assert ("withheld-credential", "get_login") in project.findings("tools.json", "--require=none")
    (exported,) = project.run("export", "tools.json", "--provider=mcp", "--require=none").json()
    assert exported["outputSchema"]["properties"] == {"password": {"type": "string"}}


def files_with(pattern, project):
    written = [path for path in project.root.rglob("*") if path.is_file() and not path.name.startswith("tools.")]
    return [path for path in written if re.search(pattern.encode(), path.read_bytes())]


@pytest.mark.parametrize("heading", ["Examples", "Notes", "Do not use"])
def test_a_credential_in_an_omitted_section_is_not_stored(project, heading):
    project.write("pyproject.toml", f'[tool.schemagen]\nomit = ["{heading}"]\n')
    text = f'Connect to the shop.\n\n    {heading}:\n        connect("ann", "{SECRET}")'
    project.write("tools.py", IMPORTS + source_of("user: str, password: str", text).removeprefix(CLASSES))
    project.run("check")
    assert files_with("Connect to the shop", project) != []
    assert files_with(SECRET, project) == []


@pytest.mark.parametrize(
    ("parameter", "example"),
    [
        ("password: str", f'"Log in with {SECRET}" -> connect("{SECRET}")'),
        ("password: str", f'{{"password": "{SECRET}"}}'),
        ("password: str", f'connect(password="{SECRET}")  # {SECRET} is Ann\'s'),
        ("password: str, db: Any", f'>>> connect(password="{SECRET}", db=open_db())'),
        ('password: str = Field(pattern="^[a-z0-9]+$")', f'connect("{SECRET}")'),
        ("password: str, db: Any", f'connect("{SECRET}", open_db())'),
        ("password: Injected[str]", f'connect("{SECRET}")'),
        ("db: Aliased", f'connect({{"p": "{SECRET}"}})'),
        ("db: Db", f'connect(Db(password="{SECRET}"))'),
        ("password: str", f'See below.\n\n    Usage:\n        connect(password="{SECRET}")'),
        ("password: str", f'Bad: connect("{SECRET}")'),
        ("password: str", f'connect("{SECRET}", 1, 2)'),
        ("password: str", f'Some people write connect("{SECRET}") here.'),
        ("value: SecretStr", f'connect("{SECRET}")'),
        ("url: str", f'connect("mysql://ann:{SECRET}@db.example")'),
    ],
)
def test_a_docstring_example_has_no_credential(parameter, example):
    tools = toolset_of(source_of(parameter, f"Connect.\n\n    Examples:\n        {example}"))
    for provider in PROVIDERS:
        if "Any" not in parameter or "strict" not in provider:
            assert SECRET not in json.dumps(tools.definitions(provider))


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        (f'connect("ann", password="{SECRET}")', 'connect("ann", password="********")'),
        ('connect("postgres", "postgres")  # On postgres.', 'connect("********", "********")  # On postgres.'),
        ('connect("Basic HTML page", "string")', 'connect("Basic HTML page", "string")'),
        ('connect("ann", password="<password>")', 'connect("ann", password="<password>")'),
        ('connect("ann", password="YOUR_PASSWORD")', 'connect("ann", password="YOUR_PASSWORD")'),
    ],
)
def test_an_example_keeps_all_but_the_credential(written, sent):
    tools = toolset_of(source_of("user: str, password: str", f"Connect.\n\n    Examples:\n        {written}"))
    assert tools["connect"].description == f"Connect.\n\nExamples:\n    {sent}"


LEAKY = f'''
@tool
def connect(password: str, pin: str = "730915", region: str = "west"):
    """Connect.

    Args:
        pin: By default 730915.

    Examples:
        "Log in with {SECRET}" -> connect("{SECRET}", region=7)
    """

@tool(description="Use it as in notify(url='https://a:{SECRET}@a.example').")
def notify(url: str, password: str):
    """Example: notify("a", "x{SECRET}")"""
'''


@pytest.mark.parametrize("mode", ["--import", "--no-import"])
def test_what_is_withheld_is_nowhere_on_disk(project, mode):
    project.write("tools.py", IMPORTS + LEAKY)
    project.write("sarif.json", project.run("check", "--output-format=sarif", mode).out)
    project.run("check", "--write-baseline", mode)
    assert len(files_with("", project)) > 1
    assert files_with(rf"{SECRET}|\b730915\b", project) == []


def test_source_is_masked_like_its_definition():
    tool = read_callables([load(LEAKY).connect], Policy(frozenset()))[0].spec
    source = LEAKY.partition("@tool(")[0]
    request = f"Log in with {SECRET}"
    assert mask_source(source, tool) == source.replace(request, MASK).replace(SECRET, MASK).replace("730915", MASK)


@pytest.mark.parametrize(
    "line",
    [
        'def connect(api_key: str | None = "SECRET"): ...',
        'password: str = Field(default="SECRET")',
        """client.get(url, headers={"Authorization": "Bearer SECRET"})""",
        "connect(user=user, password=password, token='SECRET')",
    ],
)
def test_any_text_can_be_masked(line):
    assert mask_text(line.replace("SECRET", SECRET)) == line.replace("SECRET", MASK)


@pytest.mark.parametrize("mode", ["--import", "--no-import"])
def test_masking_ends_where_a_mask_is_the_value(project, mode):
    project.write("tools.py", IMPORTS + source_of("password: str", f'Connect.\n\n    Example: connect("{MASK}")'))
    assert ("withheld-credential", "connect") not in project.findings("--require=none", mode)
