from msgspec.structs import replace

from inspector.clients.section_patterns import BUNDLED, SectionPatterns


def test_the_bundled_registry_means_the_same_when_it_is_read_as_a_users():
    as_custom = SectionPatterns([str(BUNDLED)])
    assert as_custom.problems == []
    for line in ("# Environment", "You are Claude Code", "<total_tokens>", "Auto-memory"):
        for tier in ("system", "messages"):
            bundled = getattr(SectionPatterns(), tier).first_in(line)
            custom = getattr(as_custom, f"custom_{tier}").first_in(line)
            assert custom == (bundled and replace(bundled, custom=True))
