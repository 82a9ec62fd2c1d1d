import pytest

from inspector.features.export.secret_warnings import likely_secrets

TAIL = "a1B2c3D4e5" * 4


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
    assert list(likely_secrets(f"before {text} after")) == [what]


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
    assert list(likely_secrets(text)) == []
