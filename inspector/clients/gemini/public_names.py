"""The names that are the same for all Gemini CLI users, which redaction therefore keeps."""

from inspector.clients.common.public_names import CommonPublicNames
from inspector.clients.gemini import context_text, first_prompt, names
from inspector.clients.gemini.chats import messages
from inspector.clients.gemini.reasons import REASONS

PUBLIC_NAMES = CommonPublicNames(
    tools="""activate_skill ask_user enter_plan_mode exit_plan_mode glob google_web_search
        grep_search invoke_agent list_directory read_file read_many_files replace
        run_shell_command save_memory search_file_content web_fetch write_file write_todos""",
    labels=(
        *(label.name for label in (*context_text.LABELS, *messages.LABELS)),
        first_prompt.SYSTEM,
    ),
    details=(messages.UNRECORDED, messages.UNRECORDED_WITH_FILES, messages.SHORTENED),
    path_names=".gemini extensions settings.json tmp trustedfolders.json",
    reasons=REASONS,
    reason_details=(
        *("undecided", "DO_NOT_TRUST", names.TRUST_VARIABLE, "refused"),
        *("parent", "untrusted", "overridden"),
    ),
)
