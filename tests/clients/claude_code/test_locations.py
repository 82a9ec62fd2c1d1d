import posixpath

import pytest

from inspector.clients.claude_code.locations import (
    config_folder,
    folder_name,
    managed_folder,
    state_file,
)
from inspector.model.environment import Environment
from tests.support.systems import use_paths


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/w/My_app.v2", "-w-My-app-v2"),
        ("/w/项目", "-w---"),
        ("/w/😀", "-w---"),
        ("/w/cafe\u0301", "-w-caf-"),
        ("C:\\work\\app", "C--work-app"),
    ],
)
def test_folder_names(path, name):
    assert folder_name(path) == name


def test_a_long_name_is_cut_and_gets_a_checksum():
    assert folder_name("/w/" + "a" * 210) == "-w-" + "a" * 197 + "-u83o13"


def test_the_variable_moves_both_the_folder_and_the_state_file():
    use_paths(posixpath)
    usual, moved = (
        Environment(home="/h"),
        Environment(home="/h", variables={"CLAUDE_CONFIG_DIR": "/c"}),
    )
    assert (config_folder(usual), state_file(usual)) == ("/h/.claude", "/h/.claude.json")
    assert (config_folder(moved), state_file(moved)) == ("/c", "/c/.claude.json")


@pytest.mark.parametrize(
    ("platform", "folder"),
    [
        ("linux", "/etc/claude-code"),
        ("darwin", "/Library/Application Support/ClaudeCode"),
        ("win32", "C:\\Program Files\\ClaudeCode"),
    ],
)
def test_managed_folders(platform, folder):
    assert managed_folder(Environment(home="/h", platform=platform)) == folder
