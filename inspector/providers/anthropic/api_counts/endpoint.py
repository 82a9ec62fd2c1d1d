"""`count_tokens` through the SDK, with its own credentials and base URL. We keep no key."""

from inspector.model.blocks import Json
from inspector.providers.base import ApiError

TIMEOUT = 60  # seconds
_BETA_FIELDS = ("betas", "context_management", "mcp_servers")


class Endpoint:
    """The `count_tokens` endpoint.

    Slow to make, since it imports the SDK. Sends nothing until `count` is called.
    """

    def __init__(self) -> None:
        import anthropic

        try:
            # The SDK would obey a `retry-after` of any length, with no way to cancel.
            self._client = anthropic.Anthropic(timeout=TIMEOUT, max_retries=0)
        except Exception as error:  # It reads profiles, URLs, proxies and certificates.
            raise ApiError("set-up", str(error)) from error
        client = self._client
        self._key = client.api_key or client.auth_token or ""
        if not all("!" <= letter <= "~" for letter in self._key):
            raise ApiError(
                "set-up", "the key contains a space, a line break or a non-ASCII character"
            )
        self.has_key = bool(self._key or client.credentials)
        # It is shown and stored, so any password in it is left out.
        self.address = str(client.base_url.copy_with(userinfo=b"", query=None)).rstrip("/")

    def count(self, body: Json) -> int:
        import anthropic

        beta = any(field in body for field in _BETA_FIELDS)
        messages = self._client.beta.messages if beta else self._client.messages
        try:
            reply = messages.count_tokens(**body)
        except anthropic.APITimeoutError as error:
            raise ApiError("timeout") from error
        except anthropic.APIConnectionError as error:
            # Only the system's own errors are quoted: others may repeat a header, and so the key.
            raise ApiError("network", _system_error(error)) from error
        except anthropic.APIStatusError as error:
            raise ApiError("status", self._explanation(error.body), error.status_code) from error
        except anthropic.AnthropicError as error:
            raise ApiError("set-up", str(error)) from error
        except ValueError as error:
            raise ApiError("reply") from error
        tokens = getattr(reply, "input_tokens", None)
        if type(tokens) is not int or tokens < 0:
            raise ApiError("reply")
        return tokens

    def _explanation(self, body: object) -> str:
        match body:
            case {"error": {"message": str(message)}}:
                return message.replace(self._key, "[key]") if self._key else message
        return ""


def _system_error(error: BaseException | None) -> str:
    while error and not isinstance(error, OSError):
        error = error.__cause__ or error.__context__
    return (error.strerror or "") if isinstance(error, OSError) else ""
