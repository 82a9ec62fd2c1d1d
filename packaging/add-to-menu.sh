#!/bin/sh
# Add the app in this folder to the desktop's menu. Run it again after moving the folder.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$data/applications" "$data/icons/hicolor/scalable/apps"
cp "$here/prompt-inspector.svg" "$data/icons/hicolor/scalable/apps/"

# A desktop entry escapes its command once as a quoted argument, and once more as a string.
program=$(printf %s "$here/prompt-inspector" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
{
  grep -v '^Exec=' "$here/prompt-inspector.desktop"
  printf 'Exec="%s" %%f\n' "$program"
} >"$data/applications/prompt-inspector.desktop"
echo "Added $data/applications/prompt-inspector.desktop"
