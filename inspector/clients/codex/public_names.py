"""The names that are the same for all Codex users, which redaction therefore keeps."""

from inspector.clients.codex import agents_text, labels, names
from inspector.clients.codex.reasons import REASONS
from inspector.clients.common.public_names import CommonPublicNames

PUBLIC_NAMES = CommonPublicNames(
    tools="""apply_patch exec exec_command followup_task interrupt_agent list_agent_models
        list_agents local_shell request_user_input request_user_input_async send_message
        send_message_to_user_async shell shell_command sleep spawn_agent tool_search update_plan
        view_image wait wait_agent web_search write_stdin""",
    labels=(label.name for label in (*labels.ALL, *agents_text.LABELS)),
    details=(agents_text.INFERRED, labels.ENCRYPTED, labels.SHORTENED, labels.UNRECORDED),
    path_names=".codex config.toml",
    reasons=REASONS,
    reason_details=(*REASONS, "blank", "will-not-start"),
    virtual_paths=(names.BASE_TEXT, names.DEVELOPER_TEXT),
)
