"""`crawlctl keys`, and commands that a key may not run."""

from cli_support import assert_fails, json_of, text_of


def test_a_key_is_added_used_within_its_role_and_deleted(crawler, tmp_path):
    assert "settings" in text_of(crawler.start(), "keys", "whoami")
    key = text_of(crawler, "keys", "add", "support", "--role", "read").splitlines()[-1]
    assert text_of(crawler, "keys", "whoami", CRAWLER_API_KEY=key) == "support, with the role read.\n"
    listing = text_of(crawler, "keys", CRAWLER_API_KEY=key)
    assert "support" in listing and key not in listing
    assert_fails(crawler.run("pause", CRAWLER_API_KEY=key), 1, "role admin")
    assert_fails(crawler.run("backup", tmp_path / "backup.tar", CRAWLER_API_KEY=key), 1, "role admin")
    assert list(tmp_path.glob("*backup*")) == []
    text_of(crawler, "keys", "delete", "support")
    assert_fails(crawler.run("status", CRAWLER_API_KEY=key), 4, "CRAWLER_API_KEY")
    assert json_of(crawler, "keys", "list") == []
