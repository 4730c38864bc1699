"""Chat messages, and notices of problems."""

import pytest
from api_support import feed_of, listed, problems, settle, stock
from standardwebhooks import Webhook

from rig.checks import wait_for

CHAT = "/v1/destinations/chat"


@pytest.fixture
def chat(new_receiver):
    return new_receiver(200)


def texts(chat):
    return [message["text"] for message in chat.accepted.copy()]


def test_a_message_names_the_product_its_option_and_both_values_and_escapes_text(crawler, market, proxy, chat):
    proxy.replace('"color":""', '"color":"블랙"')
    cheaper, scarcer = market.add("shop", 2)
    option = next(iter(market.items()[scarcer]["stock"]))
    market.edit(cheaper, name="Coat <!channel> & <@U1>", price=545_600)
    market.edit(scarcer, stock=market.items()[scarcer]["stock"] | {option: 17})
    stock(crawler.start(), market, 0)
    feed_of(crawler, 2)
    assert "secret" not in crawler.add_destination("chat", chat.url, type="slack")
    market.edit(cheaper, price=499_000)
    market.edit(scarcer, stock=market.items()[scarcer]["stock"] | {option: 13})
    crawler.crawl("shop")
    settle(crawler, 4, "chat")

    text, product = "\n".join(texts(chat)), crawler.get(f"/v1/products/{scarcer}")
    [named] = [one for one in product["options"] if one["optionNo"] == int(option)]
    [line] = [line for line in text.splitlines() if "17 → 13" in line and named["size"] in line]
    assert "블랙" in line and option not in line
    for part in ("Coat &lt;!channel&gt; &amp; &lt;@U1&gt;", "545,600", "499,000", product["name"], product["url"]):
        assert part in text
    assert "<!" not in text and "<@" not in text
    assert {message["mrkdwn"] for message in chat.accepted} == {False}


def test_a_message_that_is_refused_is_sent_again(crawler, market, chat):
    chat.answer = lambda _message: 500 if len(chat.posts) == 1 else 200
    crawler.start().add_destination("chat", chat.url, type="slack")
    [item] = stock(crawler, market, 1)
    settle(crawler, 1, "chat")
    [delivery], [text] = listed(crawler, f"{CHAT}/deliveries"), texts(chat)
    assert ([attempt["status"] for attempt in delivery["attempts"]], str(item) in text) == ([500, 200], True)
    assert chat.posts[1].at - chat.posts[0].at >= 0.99


def test_a_problem_is_told_once_when_it_begins_and_once_when_it_ends(crawler, market, receiver, chat, new_receiver):
    pager, only_problems = new_receiver(), {"on": ["problem"]}
    crawler.start().add_destination("chat", chat.url, type="slack", filter=only_problems)
    secret = crawler.add_destination("pager", pager.url, filter=only_problems)["secret"]
    stock(crawler, market, 0)
    problem = problems(crawler)["EMPTY_SELLER"]
    wait_for("the notices", lambda: chat.accepted and pager.accepted)
    market.add("shop", 1)
    crawler.crawl("shop")
    wait_for("the second notices", lambda: len(chat.accepted) > 1 and len(pager.accepted) > 1)
    settle(crawler, 1, "default", "chat", "pager")

    raised, ended = texts(chat)
    assert ("Problem:" in raised, problem["action"] in raised, "Resolved:" in ended) == (True, True, True)
    notices = [Webhook(secret).verify(post.body, post.headers) for post in pager.posts]
    assert [(one["type"], one["data"]) for one in notices] == [("PROBLEM_RAISED", problem), ("PROBLEM_ENDED", problem)]
    assert notices[0]["id"] != notices[1]["id"]
    assert [event["type"] for event in receiver.accepted] == ["PRODUCT_CREATED"]


def test_no_message_is_long_enough_for_slack_to_split(crawler, market, chat):
    items = market.add("shop", 30)
    for item in items:
        market.edit(item, name="&" * 80)
    crawler.start().add_destination("chat", chat.url, type="slack")
    stock(crawler, market, 0)
    settle(crawler, 30, "chat")
    assert 3_000 < max(map(len, texts(chat))) < 4_000
    assert sum(len(text.splitlines()) for text in texts(chat) if "new at" in text) == 30


def test_a_chat_is_told_of_changes_and_problems_in_its_language(crawler, market, chat):
    cheaper, sold, slashed = market.add("shop", 3)
    market.edit(cheaper, price=545_600)
    stock(crawler.start(), market, 0)
    feed_of(crawler, 3)
    wanted = {"on": ["price", "soldOut", "problem"]}
    assert crawler.add_destination("chat", chat.url, type="slack", language="ko", filter=wanted)["language"] == "ko"
    market.edit(cheaper, price=545_500)
    market.sell_out(sold)
    market.slash_prices([slashed])
    crawler.crawl("shop")
    # A fall of less than 1% is not called one of 0%.
    expected = ["판매가 545,600원 → 545,500원 http", "품절", "판매자 shop의 가격 1건이 급변하여"]
    wait_for("the messages", lambda: all(words in "\n".join(texts(chat)) for words in expected))


def test_a_product_that_returns_cheaper_is_a_price_drop(crawler, market, chat):
    item, _ = market.add("shop", 2)
    market.edit(item, price=500_000)
    stock(crawler.start(), market, 0)
    market.remove(item)
    crawler.crawl("shop")
    crawler.add_destination("chat", chat.url, type="slack", filter={"on": ["priceDrop"], "minDropPercent": 20})
    market.restore(item)
    market.edit(item, price=400_000)
    crawler.crawl("shop")
    wait_for("the message", lambda: "back at ₩400,000 (-20%)" in "".join(texts(chat)))
    [event] = listed(crawler, "/v1/events", on="priceDrop")
    assert (event["data"]["reason"], event["data"]["previousPrice"]) == ("returned", 500_000)
