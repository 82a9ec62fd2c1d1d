"""What surrounds the tabs: bars, menus, the sidebar and the start page."""
