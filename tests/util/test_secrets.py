import pytest

from inspector.util.secrets import MASK, find_secrets, is_secret_file, mask_secrets, secret_kinds

TAIL = "a1B2c3D4e5" * 4
BEGIN = "-----BEGIN RSA " + "PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("text", "what"),
    [
        (f"key=sk-ant-api03-{TAIL}", "an Anthropic key"),
        (f"sk-proj-{TAIL}", "an API key"),
        (f"ghp_{TAIL}", "a GitHub token"),
        ("-----BEGIN OPENSSH " + "PRIVATE KEY-----", "a private key"),
        (f"Authorization: Bearer {TAIL}", "a bearer token"),
        ("postgres://shop:opensesame@db/shop", "a password in a URL"),
        ("DB_PASSWORD='hunter2hunter2'", "a password or token"),
        ('{\\"apiKey\\": \\"0f9e8d7c6b5a\\"}', "a password or token"),
    ],
)
def test_each_shape_is_named(text, what):
    assert secret_kinds(f"before {text} after") == [what]


@pytest.mark.parametrize(
    "text",
    [
        "password = os.environ['DB_PASSWORD']",
        "token: string; max_tokens=32000000",
        "postgres://shop:${PASSWORD}@db/shop and http://localhost:8080/@me",
        "Authorization: Bearer YOUR_ACCESS_TOKEN_GOES_HERE",
        "the task-runner-for-version-2-of-the-nightly-import-job",
    ],
)
def test_code_and_placeholders_are_let_be(text):
    assert secret_kinds(text) == []
    assert mask_secrets(text) == text


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (f"İİ token={TAIL} or ghp_{TAIL}.", f"İİ token={MASK} or {MASK}."),
        (f"API_KEY=sk-ant-api03-{TAIL}", f"API_KEY={MASK}"),
        ("pg://shop:opensesame@db/shop", f"pg://shop:{MASK}@db/shop"),
        ('"password": "hunter22$%^x",', f'"password": "{MASK}",'),
        (f"{BEGIN}\r\n{TAIL}\r\n{TAIL}\r\n--", f"{BEGIN}\r\n{MASK}\r\n{MASK}\r\n--"),
    ],
)
def test_the_whole_secret_is_masked_and_nothing_else(text, masked):
    assert mask_secrets(text) == masked


def test_every_value_of_a_secret_file_is_masked():
    text = f"export A=b c\n\n{TAIL[:22]}==\n  pin: 7"
    assert mask_secrets(text, "/app/.env") == f"export A={MASK}\n\n{MASK}\n  pin: {MASK}"


@pytest.mark.parametrize("text", ["AKIAIOSFODNN7EXAMPLE", "pg://a:pass@localhost:5432/a", BEGIN])
def test_samples_are_marked(text):
    assert [secret.is_sample for secret in find_secrets(text)] == [True]


def test_secret_files_are_known_by_name():
    secret = [".env", "a/.env.local", "C:\\a\\PROD.ENV", "tls.key", "id_rsa", ".credentials.json"]
    ordinary = [".env.example", "secrets.md", "secrets.py", "id_rsa.pub", "env.ts", ".env.d/a.md"]
    assert list(filter(is_secret_file, secret + ordinary)) == secret
