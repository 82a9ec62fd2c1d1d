import pytest

from inspector.features.why.sentence_text import combined_headline, sentence_advice
from inspector.model.verdicts import Presence, SentenceVerdict, Subject


@pytest.mark.parametrize(
    ("kind", "place"), [("tool", "a tool's definition"), ("section", "the built-in prompt")]
)
def test_the_first_layer_with_a_word_is_not_called_the_only_one(kind, place):
    session = SentenceVerdict(
        subject=Subject(turn=2),
        status="sent",
        reason="in-comment",
        found_in=kind,
        presence=Presence(first_turn=1),
        layer_turn=1,
    )
    upcoming = SentenceVerdict(subject=Subject(), status="never")
    explanation = sentence_advice(session).explanation
    assert explanation == (
        f"The model got it in turn 1, but in {place}, not in a loaded instruction file."
    )
    assert f"saw this in {place};" in combined_headline(session, upcoming, "It")
