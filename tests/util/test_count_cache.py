from inspector.util.count_cache import CountCache


def test_two_windows_share_their_counts(tmp_path):
    first, second = CountCache(tmp_path / "counts"), CountCache(tmp_path / "counts")
    first.put({"a": 1})
    second.put({"b": 2})
    assert first.get("abc") == second.get("abc") == {"a": 1, "b": 2}


def test_a_corrupt_file_is_replaced(tmp_path):
    path = tmp_path / "counts"
    path.write_bytes(b"not a database" * 100)
    cache = CountCache(path)
    assert cache.get("a") == {}
    cache.put({"a": 1})
    assert CountCache(path).get("a") == {"a": 1}


def test_where_nothing_can_be_written_counts_stay_in_memory(tmp_path):
    (tmp_path / "file").touch()
    cache = CountCache(tmp_path / "file" / "counts")
    cache.put({"a": 1})
    assert cache.get("a") == {"a": 1}
