from inspector.util.text.similarity import Similarity


def closest(sentence, text, least=0.4):
    found = Similarity(sentence).best_in(text, least)
    return found and text[found.start : found.end]


def test_the_sentence_that_shares_most_telling_words_wins():
    text = "# Style\n- Name tabs well.\n- Indentation is four spaces,\n  never tabs.\n- Be kind."
    assert (
        closest("Indent with tabs, not spaces.", text)
        == "Indentation is four spaces,\n  never tabs."
    )


def test_common_words_make_no_likeness():
    assert closest("You should always use the linter.", "You should always use the stairs.") is None
    assert closest("to be or not to be", "to be or not to be") is None


def test_chinese_is_compared_by_pairs_of_characters():
    assert closest("注释用中文书写。", "提交要小。注释用英文书写。测试要快。") == "注释用英文书写。"
